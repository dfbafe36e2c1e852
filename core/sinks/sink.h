#pragma once

#include "core/exports/provenance.h"
#include "core/pipeline/pipeline.h"
#include "core/timing/timing_row.h"

namespace ringscope {

/// What is in force from `frame` on.
struct Change {
    /// What became of the pipeline's memory of earlier frames. It `begins` with a new source or frame format.
    enum class History : std::uint8_t { kept, lost, begins };

    std::int64_t frame = 0;
    Provenance provenance;
    History history = History::kept;
};

/// Where results go. The calls come from the processing thread and must not wait, so whatever writes a
/// file is behind an ExportQueue. A sink hears of a Change before its first result.
class Sink {
public:
    virtual ~Sink() = default;

    /// Another source follows.
    virtual void note_new_source() {}
    virtual void note_change(const Change& /*change*/) {}
    /// Adds what the pipeline must fetch with the next frame.
    virtual void add_wishes(Extras& /*extras*/) const {}

    /// Comes before any sink's `take`, for what must follow a frame at once.
    virtual void react(const Measurements& /*frame*/) {}
    /// Where there is no ROI, the whole frame is measured only for as long as a sink says yes.
    virtual bool wants_traces() const { return false; }
    /// A frame was left out, because it equals the one before.
    virtual void note_repeat() {}

    // The images last only for the call. Only the view, which comes last, may take the result's picture.
    virtual void take_raw(const ImageView& /*frame*/) {}
    virtual void take(FrameResult& /*result*/) {}
    /// Comes after `take`, since a frame's times are complete only once it has been shown.
    virtual void take_timing(const TimingRow& /*row*/) {}
    /// The source has no more frames, or the stream is closing.
    virtual void end() {}

    /// Called between frames, and ten times a second without any. Returns false to be removed.
    virtual bool poll() { return true; }
};

}  // namespace ringscope
