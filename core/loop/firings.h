#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/recording/recording.h"

namespace ringscope {

/// What a trigger has done, taken from its markers.
struct Firings {
    std::int64_t count = 0;
    std::int64_t sent = 0;
    // Of those that were sent; zero if none was.
    Milliseconds median_delay{};
    Milliseconds longest_delay{};
    Milliseconds median_latency{};

    static Firings among(std::span<const Marker> markers);
    /// One or two sentences, for the terminal and the window.
    std::string in_words() const;
};

}  // namespace ringscope
