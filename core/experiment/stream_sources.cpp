// How a stream's settings reach processing, and how it changes from one source to the next.

#include "core/experiment/stream.h"
#include "core/sources/bridge/push_location.h"

namespace ringscope {
namespace {

/// A pixel size is a label, and typing one should not interrupt a camera.
bool needs_opening(SourceSettings running, const SourceSettings& wanted) {
    if (wanted.pixel_size_um) running.pixel_size_um = wanted.pixel_size_um;
    return running != wanted;
}

}  // namespace

void Stream::apply(const Settings& settings) {
    const std::uint64_t number = shared_->with([&](SharedState::Facts& facts) {
        const bool has_source = facts.frames && !facts.frames->status().failed;
        ++facts.last_apply;
        if (!has_source || needs_opening(facts.wanted.source, settings.source))
            facts.last_opening_apply = facts.last_apply;
        facts.wanted = settings;
        return facts.last_apply;
    });
    const auto serve = [this, settings, number] {
        const bool is_open = capture_ && !capture_->frames()->status().failed;
        is_open && !needs_opening(running_.source, settings.source) ? pass_on(settings, number)
                                                                    : switch_source(settings, number);
    };
    report_if_dropped(control_.post(serve, "settings"));
}

void Stream::pass_on(const Settings& settings, std::uint64_t number) {
    const std::optional<double> pixel_size = settings.source.pixel_size_um;
    if (pixel_size && pixel_size != running_.source.pixel_size_um) capture_->set_pixel_size(*pixel_size);
    running_ = settings;
    const auto apply_them = [this, settings, number, capture = capture_](Processor& processor) {
        // Quitting should not wait for the first kernels to be built.
        if (processor.stop_token().stop_requested() && processor.capture() == nullptr) return;
        processor.take_source(capture);
        shared_->announce([&](SharedState::Facts& facts) {
            facts.last_settled_apply = std::max(facts.last_settled_apply, number);
        });
        processor.apply(settings);
    };
    report_if_dropped(processor_.post(apply_them, "settings"));
}

void Stream::switch_source(const Settings& settings, std::uint64_t number) {
    const bool had_source = capture_ != nullptr;
    // A camera can be opened only once.
    if (had_source && settings.source.location == running_.source.location &&
        capture_->frames()->status().info->live) {
        std::exchange(capture_, nullptr)->close();
    }
    std::string failure;
    try {
        if (open(settings, number)) pass_on(settings, number);
        return;
    } catch (const std::exception& error) {
        failure = error.what();
    }
    try {
        const bool can_go_back = had_source && !capture_ && settings.source != running_.source;
        if (can_go_back && open(running_, number)) pass_on(running_, number);
    } catch (const std::exception&) {
        // The first failure is the one that the user caused.
    }
    if (!capture_) shared_->recorder.stop();
    report_if_dropped(processor_.post([=, this, goes_on = capture_ != nullptr](Processor& processor) {
        goes_on ? shared_->refuse(settings, processor.pipeline().in_force().settings, failure)
                : shared_->fail(failure);
        shared_->announce([&](SharedState::Facts& facts) {
            facts.last_settled_apply = std::max(facts.last_settled_apply, number);
        });
    }));
}

/// Returns false if other source settings, or quitting, came first. Throws what opening threw.
bool Stream::open(const Settings& settings, std::uint64_t number) {
    const auto is_overtaken = [&] {
        return control_.stop_token().stop_requested() || shared_->with([&](const SharedState::Facts& facts) {
            return facts.last_apply > number && facts.wanted.source != settings.source;
        });
    };
    if (is_overtaken()) return false;
    const bool paced = !shared_->is_batch() && settings.source.fps != 0.0;
    const auto capture = std::make_shared<Capture>(shared_, processor_.waker());
    SourceSettings where = settings.source;
    where.for_batch = shared_->is_batch();
    auto opened = capture->open([open_source = setup().open, where, paced](const std::stop_token& stop) {
        std::unique_ptr<Source> source = open_source(where, stop);
        if (!source->info().live) source = std::make_unique<PlayedFile>(std::move(source), paced);
        return source;
    });
    while (!is_ready(opened, std::chrono::milliseconds(10))) {
        if (!is_overtaken()) continue;
        capture->close();
        return false;
    }
    opened.get();

    if (capture_) capture_->close();
    if (has_had_source_ && settings.source.location != running_.source.location) shared_->recorder.stop();
    has_had_source_ = true;
    capture_ = capture;
    // The settings and the recording that were asked for while it waited for a sender cover its first frame.
    if (is_push_location(settings.source.location)) {
        capture->hold(true);
        request([capture](Processor&) { capture->hold(false); });
    }
    capture_->start(settings);
    return true;
}

}  // namespace ringscope
