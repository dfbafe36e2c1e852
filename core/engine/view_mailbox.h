#pragma once

#include <deque>
#include <mutex>
#include <optional>
#include <vector>

#include "core/engine/engine.h"
#include "core/timing/timing_row.h"

namespace ringscope {

/// What processing leaves for the view: the newest frame, and the trace rows. It keeps each frame's timing
/// row until the frame has been shown or passed over. Any thread.
class ViewMailbox {
public:
    /// Replaces a frame that was not taken; true if there was none. A redrawn frame has no row.
    bool post(ViewFrame frame, std::optional<TimingRow> row);
    /// The row of a frame that is not for the view.
    void pass(const TimingRow& row);
    /// The rows that are final, in order; with `all`, also those of frames that may yet be shown.
    std::vector<TimingRow> take_rows(bool all);
    void add_trace(const Measurements& frame);
    /// What add_trace is given from now on answers these settings.
    void note_applied(const Settings& settings);
    void clear();

    std::optional<ViewFrame> take();
    void report_shown(std::uint64_t ticket, Clock::time_point swapped);
    /// Drops the rows of other settings, both those that wait and those still to come.
    void want_traces_for(const Settings& settings);
    std::vector<TraceRow> take_traces();

private:
    struct Pending {
        TimingRow row;
        std::uint64_t ticket = 0;  ///< 0 once the row is final.
        Clock::time_point posted;
    };
    Pending* pending_with(std::uint64_t ticket);

    std::mutex mutex_;
    std::optional<ViewFrame> newest_;
    std::uint64_t tickets_ = 0;
    std::uint64_t counted_ticket_ = 0;  ///< Of the last frame that was no redraw, and so can be dropped.
    std::deque<Pending> pending_;
    std::deque<TraceRow> traces_;
    Settings wanted_;
    Settings applied_;
    bool accepts_traces_ = true;
};

/// Whether both give the same traces. A new name or pixel size changes no number.
bool have_same_traces(const Settings& a, const Settings& b);

}  // namespace ringscope
