#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "core/exports/provenance.h"
#include "core/frame/shared_frame.h"
#include "core/recording/recording.h"

namespace ringscope {

struct RecorderSetup {
    /// For the queue and the pre-trigger buffer together; touched only as they fill. Empty: a quarter of the
    /// computer's memory, up to 8 GiB.
    std::optional<std::size_t> memory_bytes;
    std::optional<std::uint64_t> part_bytes;  ///< Empty: just below 4 GiB.
    /// Keeps the computer awake while a live source is recorded. It takes systemd-inhibit's arguments.
    /// Empty: nothing is run.
    std::string inhibit_program;
    /// A recording ended or went on in a new file; one line for the user. It has `failed` if it stopped by
    /// itself, or if the recorder lost a frame. Recorder's thread.
    std::function<void(bool failed, const std::string& text)> report;
};

/// Writes raw frames on a thread of its own, from memory of its own. No call waits for the disk or throws,
/// except where it says so; a failure ends the recording and arrives through `report` and in status().
class Recorder {
public:
    /// Frames that processing may hold at once. The pool has that many to spare, so a slow pipeline never
    /// takes room from the recording, nor a slow disk from the pipeline.
    static constexpr int max_shared_frames = 8;

    explicit Recorder(RecorderSetup setup);
    ~Recorder();  ///< Writes what is queued and finishes the files.

    // The capture thread.

    /// When a source has been opened, and after FormatChanged. It empties the pre-trigger buffer, and a
    /// recording that has frames goes on in a new set of files.
    void set_source(const SourceInfo& source);
    /// Memory for the source to fill, which saves `deliver` a copy. Nothing unless recording or buffering.
    std::optional<FrameLease> take_slot();
    /// Call with every frame that the source delivers, whatever its memory. Returns the frame for processing,
    /// which the recorder reads too if it was from take_slot. A live frame is withheld if processing holds
    /// max_shared_frames already: a processing drop. A source that is not live waits here for room in the
    /// queue, until `stop`.
    std::optional<SharedFrame> deliver(SharedFrame frame, const std::stop_token& stop);

    // Any thread.

    /// It may come before set_source. Ignored while recording.
    void start(const RecordingOptions& options);
    void stop();
    /// Waits until every stopped recording is on the disk.
    void wait_until_finished();
    void set_pre_trigger(Seconds span);
    RecordingStatus status() const;
    /// Frames lost by all recordings since set_source, for Drops::recorder.
    std::int64_t lost() const;

    // For run.json. Call them whether or not a recording runs. Frames are FrameStamp::number.

    void add_marker(const Marker& marker);
    /// Processing may yet mark the frames after this one, so a recording that has them stays unfinished until
    /// a later call, for ten seconds at most. Empty: nothing is to be waited for.
    void await_markers_after(std::optional<std::int64_t> frame);
    /// What is in force from `frame` on. A recording replaces none of the inputs that it names.
    void note_settings(std::int64_t frame, const Provenance& provenance);
    /// The pipeline's history, baseline included, begins anew with `frame`.
    void note_history_restart(std::int64_t frame);
    void note_processing_drop(std::int64_t frame);

private:
    class Impl;
    std::unique_ptr<Impl> impl_;
};

}  // namespace ringscope
