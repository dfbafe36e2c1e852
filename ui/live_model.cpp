#include "ui/live_model.h"

#include <QThreadPool>
#include <QTimer>

#include <spdlog/spdlog.h>

#include "core/rois/roi_geometry.h"
#include "core/settings/option_table.h"
#include "ui/widgets/form.h"

namespace ringscope::ui {
namespace {

constexpr std::chrono::milliseconds refresh_interval{100};

PixelGrid result_grid(const ProcessSettings& process) {
    const Rect crop = process.crop.value_or(Rect{});
    return {{crop.x, crop.y}, process.bin};
}

}  // namespace

LiveModel::LiveModel(PipelineFactory make_pipeline, EngineSetup setup)
    : make_pipeline_(std::move(make_pipeline)), background_(std::make_unique<QThreadPool>()) {
    background_->setMaxThreadCount(4);  // The jobs wait, so one slow camera must not hold up a snapshot.
    Engine::Callbacks callbacks;
    callbacks.frame_ready = [this] { post([this] { emit frame_ready(); }); };
    callbacks.notice = [this](const Notice& notice) { post([this, notice] { emit noticed(notice); }); };
    callbacks.settings_refused = [this](const Settings& refused, const Settings& in_force) {
        post([this, refused, in_force] { fall_back(refused, in_force); });
    };
    engine_ = std::make_unique<Engine>(Engine::Mode::interactive, make_pipeline_, std::move(callbacks),
                                       std::move(setup));

    auto* timer = new QTimer(this);
    connect(timer, &QTimer::timeout, this, &LiveModel::refresh);
    timer->start(refresh_interval);
}

LiveModel::~LiveModel() {
    background_->waitForDone();
    engine_.reset();
}

void LiveModel::set_settings(const Settings& settings) {
    if (started_ && settings == settings_) return;
    started_ = true;
    settings_ = settings;
    engine_->apply(settings_);
    emit settings_changed();
}

void LiveModel::edit(const std::function<void(Settings&)>& change) {
    Settings changed = settings_;
    if (!attempt([&] { change(changed); })) return;
    const PixelGrid from = result_grid(settings_.process);
    const PixelGrid to = result_grid(changed.process);
    if (from != to && changed.rois == settings_.rois) {
        for (Roi& roi : changed.rois) roi = regridded(roi, from, to);
    }
    set_settings(changed);
}

void LiveModel::open(const SourceSettings& source) {
    emit opening();
    if (status_.state == RunState::failed) started_ = false;  // The same source is tried again.

    set_settings(with_source(settings_, source));
}

void LiveModel::set_probes(const void* asker, std::vector<Point> probes) {
    if (probes_[asker] == probes) return;
    probes_[asker] = std::move(probes);
    std::vector<Point> all;
    for (const auto& asked : probes_) all.insert(all.end(), asked.second.begin(), asked.second.end());
    engine_->set_probes(std::move(all));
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
    background_->start([this, work = std::move(work), done = std::move(done)] {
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
    auto frame = engine_->take_frame();
    if (frame) measurements_ = std::move(frame->measurements);
    return frame;
}

void LiveModel::refresh() {
    const auto generation = status_.generation;
    status_ = engine_->status();
    if (status_.generation != generation) {
        // The last source's picture must not stand under the name of this one.
        if (status_.frames_processed == 0) measurements_.reset();
        emit source_opened();
    }
    emit refreshed();
}

void LiveModel::fall_back(const Settings& refused, const Settings& in_force) {
    if (settings_ != refused) return;  // Newer ones are on their way to the engine.
    settings_ = in_force;
    emit settings_changed();
}

}  // namespace ringscope::ui
