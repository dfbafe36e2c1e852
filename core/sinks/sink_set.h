#pragma once

#include "core/sinks/export_queue.h"
#include "core/sinks/trace_sink.h"
#include "core/sinks/view.h"

namespace ringscope {

/// All the sinks of one stream. It passes each call on to them, and to the view last. Processing thread only,
/// except for what the view and the traces allow.
class SinkSet final : public Sink {
public:
    /// `frame_ready` is the view's. `wake` makes the processing thread call `poll`.
    SinkSet(NoticeQueue& notices, const std::function<void()>& frame_ready, Worker::Job wake);

    /// It joins before the others. Nothing may be in flight, here and in start_exports.
    void add(std::shared_ptr<Sink> sink);
    /// The files are created once there is a Change, so a run that cannot begin leaves none.
    void start_exports(ExportRequest request, std::int64_t first_frame);
    void finish_exports();
    void note_marker(const Marker& marker) { tell_exports(&ExportQueue::note_marker, marker); }
    /// Ends the exports, and waits for them as ExportQueue::hurry says. Any thread, so that they can be
    /// completed while processing hangs.
    void close_exports(bool at_all_costs);
    /// Hands on the timing rows that are final; with `all`, also those of frames that may yet be shown.
    void collect_timing(bool all);

    void note_new_source() override;
    void note_change(const Change& change) override;
    void add_wishes(Extras& extras) const override { tell_all(&Sink::add_wishes, extras); }
    bool wants_traces() const override;
    void note_repeat() override { tell_all(&Sink::note_repeat); }
    void take_raw(const ImageView& frame) override { tell_all(&Sink::take_raw, frame); }
    void take(FrameResult& result) override;
    void end() override;
    bool poll() override;

    View& view() { return *view_; }
    TraceSink& traces() { return *traces_; }
    /// What is in force; nothing until the source has a working job.
    const std::optional<Change>& last_change() const { return last_change_; }
    bool is_exporting() const {
        const std::scoped_lock lock(exports_mutex_);
        return !exports_.empty();
    }
    bool holds_back_source() const {
        const std::scoped_lock lock(exports_mutex_);
        return std::ranges::any_of(exports_, &ExportQueue::holds_back_source);
    }

private:
    void tell_exports(auto call, auto&... arguments) const {
        const std::scoped_lock lock(exports_mutex_);
        for (const auto& queue : exports_) std::invoke(call, *queue, arguments...);
    }
    void tell_all(auto call, auto&... arguments) const {
        tell_exports(call, arguments...);
        for (const auto& sink : sinks_) std::invoke(call, *sink, arguments...);
    }
    void open_exports();
    void poll_exports();

    NoticeQueue& notices_;
    const Worker::Job wake_;
    const std::shared_ptr<View> view_;
    const std::shared_ptr<TraceSink> traces_ = std::make_shared<TraceSink>();
    std::vector<std::shared_ptr<Sink>> sinks_{view_};
    mutable std::mutex exports_mutex_;
    std::vector<std::unique_ptr<ExportQueue>> exports_;
    ExportRequest waiting_exports_;
    std::optional<Change> last_change_;
};

}  // namespace ringscope
