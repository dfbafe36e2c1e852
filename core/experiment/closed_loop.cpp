#include "core/experiment/closed_loop.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/loop/trigger_gate.h"
#include "core/sources/files/file_names.h"
#include "core/traces/trace_rois.h"

namespace ringscope {
namespace {

class TriggerSink final : public Sink {
public:
    TriggerSink(SharedState& shared, Processor& processor, std::shared_ptr<Links> links,
                ClosedLoop::MarkOthers mark_others)
        : shared_(shared),
          processor_(processor),
          links_(std::move(links)),
          mark_others_(std::move(mark_others)) {}

    void note_new_source() override {
        if (has_had_frame_) note_jump();
        release_recorder();
    }

    void note_change(const Change& change) override {
        const Provenance& now = change.provenance;
        disarm_for_another_source(now.settings.source.location);
        trigger_ = now.settings.trigger;
        is_live_ = now.source.live;
        trace_.reset();
        Watched watched{trigger_.rule, now.recipe, now.settings.traces, now.baseline_from};
        if (trigger_.rule) {
            const std::vector<Roi> traces = trace_rois(now.settings);
            const auto found = std::ranges::find(traces, trigger_.rule->roi, &Roi::name);
            if (found != traces.end()) {
                trace_ = static_cast<std::size_t>(found - traces.begin());
                watched.roi = *found;
            }
        }
        if (has_had_frame_ && watched != watched_) gate_.note_break();
        watched_ = std::move(watched);
        tell_of_trace(missing_trigger_trace(now.settings));
        trace_ ? hold_recorder(change.frame - 1) : release_recorder();
    }

    void react(const Measurements& frame) override {
        const bool was_sought = std::exchange(seeks_, processor_.seeks()) != processor_.seeks();
        has_had_frame_ = true;
        if (!trace_) return;
        if (was_sought || is_paused_file()) note_jump();
        const std::optional<double> value = frame.rois.at(*trace_).result;
        if (value && can_time_refractory(frame.stamp) && gate_.fires(trigger_, *value, frame.stamp))
            fire(frame);
        hold_recorder(frame.stamp.number);
    }

    void end() override { release_recorder(); }

    bool poll() override {
        if (!processor_.pipeline().is_ready()) release_recorder();
        return true;
    }

private:
    /// What makes the trace and the rule. A step in the trace from a change of these is no crossing.
    struct Watched {
        std::optional<TriggerSettings::Rule> rule;
        std::optional<Recipe> recipe;
        TraceSettings traces;
        std::int64_t baseline_from = 0;
        Roi roi;
        bool operator==(const Watched&) const = default;
    };

    void fire(const Measurements& frame) {
        const bool sent = links_->send(trigger_.rule->roi, frame.stamp.number);
        const Marker::Firing firing{sent, Clock::now() - frame.stamp.arrival, frame.times.latency};
        const Marker marker{frame.stamp.number, frame.stamp.time, sent ? "trigger" : "trigger (not sent)",
                            firing};
        shared_.with([&](SharedState::Facts& facts) { facts.status.markers.push_back(marker); });
        shared_.recorder.add_marker(marker);
        processor_.sinks().note_marker(marker);
        mark_others_(marker.label);
    }

    /// Its frames come by steps. Pausing a camera only freezes the view.
    bool is_paused_file() const {
        return !is_live_ && !shared_.with([](const SharedState::Facts& facts) { return facts.playing; });
    }

    void note_jump() {
        gate_.note_break();
        gate_.note_time_jump();
    }

    // A file's frames arrive as fast as they are read, so their arrival says nothing of their time.
    bool can_time_refractory(const FrameStamp& stamp) {
        if (is_live_ || stamp.time || trigger_.refractory_s.value_or(0) == 0) return true;
        if (!std::exchange(told_of_times_, true)) {
            shared_.notices.add(Notice::Level::error,
                                "The trigger does not fire, because --refractory needs the frames' times and "
                                "the file does not know them. Give --frame-interval.");
        }
        return false;
    }

    void disarm_for_another_source(const std::string& location) {
        const bool is_another = location_ && *location_ != location;
        location_ = location;
        if (!is_another) return;
        told_of_times_ = false;
        if (!links_->status().wanted.send) return;
        links_->send_to(std::nullopt);
        shared_.notices.add(Notice::Level::warning,
                            "The trigger's output is disarmed, because another source was opened.");
    }

    // The message lists the ROIs, so it would come again with each one that is drawn.
    void tell_of_trace(const std::string& problem) {
        const std::string missing = problem.empty() ? "" : trigger_.rule->roi;
        if (std::exchange(missing_trace_, missing) == missing || missing.empty()) return;
        shared_.notices.add(links_->status().is_armed ? Notice::Level::error : Notice::Level::warning,
                            problem);
    }

    // The recorder runs ahead of processing, and would finish its files before the last firings.
    void hold_recorder(std::int64_t last_judged) {
        holds_recorder_ = true;
        shared_.recorder.await_markers_after(last_judged);
    }
    void release_recorder() {
        if (std::exchange(holds_recorder_, false)) shared_.recorder.await_markers_after(std::nullopt);
    }

    SharedState& shared_;
    Processor& processor_;
    const std::shared_ptr<Links> links_;
    const ClosedLoop::MarkOthers mark_others_;
    TriggerGate gate_;
    TriggerSettings trigger_;
    Watched watched_;
    std::optional<std::size_t> trace_;  ///< Its place in Measurements::rois.
    std::optional<std::string> location_;
    std::uint64_t seeks_ = 0;
    std::string missing_trace_;
    bool told_of_times_ = false;
    bool is_live_ = false;
    bool has_had_frame_ = false;
    bool holds_recorder_ = false;
};

Links::Listener listener_for_links(Stream& stream, const ClosedLoop::MarkOthers& mark_others) {
    const auto notify = [shared = stream.shared()](Notice::Level level, const std::string& text) {
        shared->notices.add(level, text);
    };
    const auto mark = [&stream, mark_others](std::uint8_t byte) {
        const std::string label = fmt::format("serial {}", byte);
        mark_others(label);
        return stream.add_marker(label);
    };
    return {notify, mark};
}

}  // namespace

ClosedLoop::ClosedLoop(Stream& stream, const MarkOthers& mark_others)
    : links_(std::make_shared<Links>(listener_for_links(stream, mark_others))) {
    stream.request([&shared = *stream.shared(), links = links_, mark_others](Processor& processor) {
        processor.sinks().add(std::make_shared<TriggerSink>(shared, processor, links, mark_others));
    });
}

std::string missing_trigger_trace(const Settings& settings) {
    if (!settings.trigger.rule) return {};
    const std::string& wanted = settings.trigger.rule->roi;
    std::vector<std::string> names;
    for (const Roi& roi : all_trace_rois(settings)) {
        if (roi.name == wanted) return {};
        names.push_back(fmt::format("\"{}\"", roi.name));
    }
    return fmt::format("The trigger watches \"{}\", and no ROI's trace has that name. There {} {}.", wanted,
                       names.size() == 1 ? "is only" : "are", list_of_names(names));
}

}  // namespace ringscope
