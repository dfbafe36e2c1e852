#include "ui/live_model.h"

#include <QTimer>

#include <spdlog/spdlog.h>

#include "core/replay/as_recorded.h"
#include "core/settings/option_table.h"
#include "core/settings/per_channel.h"
#include "core/settings/rois_following.h"
#include "core/sources/channels/merged_layout.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

constexpr std::chrono::milliseconds refresh_interval{100};

}  // namespace

LiveModel::LiveModel(PipelineFactory make_pipeline, StreamSetup setup)
    : experiment_(std::make_shared<Experiment>()) {
    setup.make_pipeline = std::move(make_pipeline);
    join_experiment(std::move(setup));
}

LiveModel::LiveModel(LiveModel* first)
    : QObject(first), experiment_(first->experiment_), is_second_camera_(true) {
    join_experiment(first->stream().setup());
    connect(this, &LiveModel::noticed, first, [this, first](const Notice& notice) {
        // Once it is closed, it has no place of its own for messages.
        if (first->second_camera_ != this) return emit first->noticed(of_second_camera(notice));
        emit first->second_camera_noticed(of_second_camera(notice));
    });
}

// The stream calls back, so it must not outlive this model in an experiment that does.
LiveModel::~LiveModel() {
    experiment_->remove(member_);
}

void LiveModel::join_experiment(StreamSetup setup) {
    setup.frame_ready = [this] { post([this] { emit frame_ready(); }); };
    member_ = experiment_->add(std::move(setup));

    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &LiveModel::refresh);
    timer->start(refresh_interval);
}

void LiveModel::finish() {
    experiment_->finish();
    give_out_notices();
    if (second_camera_ != nullptr) second_camera_->give_out_notices();
}

LiveModel& LiveModel::add_second_camera() {
    if (second_camera_ != nullptr) return *second_camera_;
    second_camera_ = new LiveModel(this);
    if (experiment_->is_recording())
        notify(Notice::Level::warning,
               "The second camera is not part of the recording that is running. It will be of the next.");
    emit second_camera_changed();
    return *second_camera_;
}

void LiveModel::close_second_camera() {
    LiveModel* closed = std::exchange(second_camera_, nullptr);
    if (closed == nullptr) return;
    emit second_camera_changed();
    experiment_->remove(closed->member_);
    run_in_background([member = closed->member_] { member->stream.finish(); },
                      [closed] {
                          closed->give_out_notices();
                          closed->deleteLater();
                      });
}

void LiveModel::set_settings(const Settings& settings) {
    if (started_ && settings == settings_) return;
    started_ = true;
    settings_ = settings;
    stream().apply(settings_);
    emit settings_changed();
}

void LiveModel::edit(const std::function<void(Settings&)>& change) {
    Settings changed = settings_;
    const auto change_all_frames = [&] {
        change(changed);
        const int channels = settings_.source.channel_count();
        if (channels > 1 && changed.source.channel_count() != channels &&
            changed.process == settings_.process)
            forget_channels(changed);
        changed = with_edits(settings_, with_rois_following(settings_, changed));
    };
    if (attempt(change_all_frames)) set_settings(changed);
}

void LiveModel::open(const SourceSettings& source) {
    emit opening();
    if (status_.state == RunState::failed) started_ = false;  // The same source is tried again.
    const bool is_another = source.location != settings_.source.location;
    SourceSettings wanted = source;
    if (source.channel_count() == 1 && !source.channel) {
        wanted.channels = is_another ? demo_layout(source.location) : settings_.source.channels;
        if (!is_another) wanted.pair = settings_.source.pair;
    }
    set_settings(with_source(settings_, wanted));
    if (is_another && !source.channel) apply_recorded();
}

void LiveModel::apply_recorded() {
    const auto found = std::make_shared<std::optional<AsRecorded>>();
    const std::string location = settings_.source.location;
    const auto merged = std::make_shared<std::optional<ChannelLayout>>();
    const auto read = [found, merged, location] {
        *merged = merged_layout(location);
        *found = AsRecorded::load(location);
    };
    run_in_background(read, [this, found, merged, location] {
        if (location != settings_.source.location) return;
        Settings settings = settings_;
        if (*merged && settings.source.channel_count() == 1 && !settings.source.channel) {
            settings.source.channels = *merged;
            // Withdraws the message that only the first channel is shown.
            give_out_notices();
            emit opening();
        }
        attempt([&] { set_settings(*found ? (*found)->over(settings) : settings); });
    });
}

void LiveModel::set_probes(const void* asker, std::vector<Point> probes) {
    if (probes_[asker] == probes) return;
    probes_[asker] = std::move(probes);
    std::vector<Point> all;
    for (const auto& asked : probes_) all.insert(all.end(), asked.second.begin(), asked.second.end());
    stream().set_probes(std::move(all));
}

void LiveModel::notify(Notice::Level level, const QString& text) {
    const Notice notice{level, text.toStdString()};
    spdlog::log(level == Notice::Level::info ? spdlog::level::info : spdlog::level::warn, notice.text);
    emit noticed(notice);
}

bool LiveModel::attempt(const std::function<void()>& action) {
    try {
        action();
        return true;
    } catch (const std::exception& error) {
        notify(Notice::Level::error, to_qt(error.what()));
        return false;
    }
}

void LiveModel::run_in_background(std::function<void()> work, std::function<void()> done) {
    background_.emplace_back("background").post([this, work = std::move(work), done = std::move(done)] {
        try {
            work();
            if (done) post(done);
        } catch (const std::exception& error) {
            post([this, text = to_qt(error.what())] { notify(Notice::Level::error, text); });
        }
    });
}

void LiveModel::post(std::function<void()> action) {
    QMetaObject::invokeMethod(this, std::move(action), Qt::QueuedConnection);
}

std::optional<ViewFrame> LiveModel::take_frame() {
    auto frame = stream().view().take_frame();
    if (frame) measurements_ = std::move(frame->measurements);
    return frame;
}

void LiveModel::refresh() {
    if (second_camera_ != nullptr) experiment_->end_recordings_together();
    const StreamStatus before = std::exchange(status_, stream().status());
    background_.remove_if([](const Worker& worker) { return worker.backlog() == 0; });
    give_out_notices();
    if (status_.refusals != before.refusals) {
        settings_ = stream().settings();
        emit settings_changed();
    }
    if (status_.generation != before.generation) {
        // The last source's picture must not stand under the name of this one.
        if (status_.frames_processed == 0) measurements_.reset();
        emit source_opened();
    }
    if (settings_.replay && measurements_ && status_.state > RunState::preparing)
        set_settings(settings_at(settings_, measurements_->stamp.number));
    emit refreshed();
}

void LiveModel::give_out_notices() {
    for (const Notice& notice : stream().take_notices()) emit noticed(notice);
}

}  // namespace ringscope::ui
