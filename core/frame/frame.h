#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "core/base/clock.h"
#include "core/frame/slot_pool.h"

namespace ringscope {

struct CameraSettings;

/// Where a frame's time comes from.
enum class SourceClock : std::uint8_t {
    none,     ///< The source does not know the time.
    file,     ///< Stored in the file, or its frame interval times the frame's number.
    nominal,  ///< The frame's number times a typed interval or the demo's rate.
    stream,   ///< A stream's presentation time.
    driver,   ///< The kernel driver's monotonic stamp.
    camera,   ///< The camera's own clock.
    host,     ///< The arrival on this computer.
};

/// Who a frame is for. A player reads frames again, so that a result is as if the file had played through.
enum class FrameUse : std::uint8_t {
    all,         ///< The recorder, the pipeline and every sink.
    unrecorded,  ///< All but the recorder, which has had it already.
    view,        ///< The pipeline and the view: it is the frame on screen, under new settings.
    history,     ///< Only the pipeline, which needs it for the frames that follow.
};

/// Why frames that were lit in turn may have gone to the wrong channels.
struct PhaseDoubt {
    enum class Cause : std::uint8_t { none, no_counter, late_start, estimated_loss, restart, uncounted };
    Cause cause = Cause::none;
    std::int64_t from = 0;  ///< The first set that it concerns.

    explicit operator bool() const { return cause != Cause::none; }
    bool operator==(const PhaseDoubt&) const = default;
};

/// A frame that is one channel of a set. Its stamp's `number` is the set's, or if the set stays incomplete,
/// the next complete one's.
struct SetMember {
    std::int64_t sequence = 0;  ///< Its own number among the source's frames.
    std::int64_t cycle = 0;     ///< The same for all members of a set. It counts incomplete sets too.
    int phase = 0;              ///< Its place in the set, which is its channel unless those are swapped.
    std::int64_t incomplete_before = 0;  ///< Sets that were given up when it came.
};

/// What travels with a frame from the source to the screen and the exports.
struct FrameStamp {
    std::int64_t number = 0;      ///< From 0. In a file its position; live, it counts delivered frames.
    std::optional<Seconds> time;  ///< The source's, since frame 0.
    SourceClock clock = SourceClock::none;
    std::optional<std::uint64_t> camera_number;  ///< The camera's own counter, where it has one.
    std::int64_t lost_before = 0;  ///< Frames that the source lost since the last one it delivered.
    bool after_outage = false;     ///< The first frame after an unplug or a stall.
    Clock::time_point arrival;     ///< When the pixels were complete in their slot.
    Milliseconds capture{};        ///< Decoding or copying into the slot, without the wait for the frame.
    FrameUse use = FrameUse::all;
    std::shared_ptr<const CameraSettings>
        camera;  ///< The capture thread sets it, for a source with controls.
    PhaseDoubt doubt;
    std::optional<SetMember> member;  ///< Only the recorder sees these. They carry the losses of their set.

    std::int64_t sequence() const { return member ? member->sequence : number; }
};

struct Frame {
    FrameLease slot;
    FrameStamp stamp;
};

}  // namespace ringscope
