#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/clock.h"

namespace ringscope {

constexpr std::string_view time_lapse_needs_times =
    "Cannot record a time-lapse: the file does not know its frames' times. Give --frame-interval.";

struct RecordingOptions {
    std::filesystem::path path;  ///< The first part; the others and the side files are named after it.
    bool overwrite = false;
    std::optional<std::int64_t> stop_after_frames;  ///< Pre-trigger frames count toward neither limit.
    std::optional<Seconds> stop_after;
    std::optional<Seconds> every;  ///< Time-lapse.
    /// Recordings that share this have the same host clock. Empty: it is read at the first frame.
    std::optional<Seconds> unix_minus_steady;
    std::vector<std::string> cameras;  ///< With several: the name of each one's recording, this one's too.
    bool operator==(const RecordingOptions&) const = default;
};

struct RecordingStatus {
    enum class State : std::uint8_t { off, buffering, recording, finishing };
    State state = State::off;    ///< `buffering` keeps the last seconds and writes nothing.
    std::filesystem::path path;  ///< Of the running recording, or else the last one.
    std::int64_t recorded = 0;
    std::int64_t lost = 0;  ///< Frames that the source delivered and the recorder could not queue or write.
    std::int64_t skipped = 0;         ///< Left out by the time-lapse.
    std::int64_t lost_by_source = 0;  ///< Never reached Ringscope.
    Seconds elapsed{};
    Seconds buffered{};
    bool buffer_full = false;  ///< Memory keeps `buffered` below the span that was asked for.
    double queue_fill = 0;     ///< 0 to 1.
    std::optional<Seconds> disk_time_left;
    std::string failure;  ///< Why the last recording stopped by itself, if it failed.
};

/// A moment that the user, a trigger or a serial line marked.
struct Marker {
    /// Both times run from the frame's arrival.
    struct Firing {
        bool sent = false;
        Milliseconds delay{};    ///< Until the write returned or, with nothing sent, until the decision.
        Milliseconds latency{};  ///< Until the frame's result was readable.
        bool operator==(const Firing&) const = default;
    };

    std::int64_t frame = 0;
    std::optional<Seconds> time;
    std::string label;
    std::optional<Firing> firing;
    bool operator==(const Marker&) const = default;
};

}  // namespace ringscope
