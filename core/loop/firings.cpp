#include "core/loop/firings.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

namespace ringscope {
namespace {

Milliseconds median_of_firings(std::vector<Milliseconds> times) {
    std::ranges::sort(times);
    return (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
}

}  // namespace

Firings Firings::among(std::span<const Marker> markers) {
    Firings firings;
    std::vector<Milliseconds> delays;
    std::vector<Milliseconds> latencies;
    for (const Marker& marker : markers) {
        if (!marker.firing) continue;
        ++firings.count;
        if (!marker.firing->sent) continue;
        delays.push_back(marker.firing->delay);
        latencies.push_back(marker.firing->latency);
    }
    if (delays.empty()) return firings;
    firings.sent = std::ssize(delays);
    firings.longest_delay = std::ranges::max(delays);
    firings.median_delay = median_of_firings(std::move(delays));
    firings.median_latency = median_of_firings(std::move(latencies));
    return firings;
}

std::string Firings::in_words() const {
    std::string text = fmt::format("Triggers: {} fired, {} sent.", count, sent);
    if (sent == 0) return text;
    return text + fmt::format(
                      " Delay from the frame's arrival to the write: median {:.3f} ms, longest {:.3f} ms; "
                      "processing latency of those frames: median {:.3f} ms.",
                      median_delay.count(), longest_delay.count(), median_latency.count());
}

}  // namespace ringscope
