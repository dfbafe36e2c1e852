#include "core/exports/marker_document.h"

#include <nlohmann/json.hpp>

#include "core/loop/firings.h"

namespace ringscope {

void write_markers(nlohmann::ordered_json& root, std::span<const Marker> markers, UnknownTime unknown_time) {
    using Json = nlohmann::ordered_json;
    Json list = Json::array();
    for (const Marker& marker : markers) {
        Json entry{{"frame", marker.frame},
                   {"time_s", marker.time ? Json(marker.time->count()) : Json()},
                   {"label", marker.label}};
        if (!marker.time && unknown_time == UnknownTime::left_out) entry.erase("time_s");
        if (const auto& firing = marker.firing) {
            entry["sent"] = firing->sent;
            entry["delay_ms"] = firing->delay.count();
            entry["latency_ms"] = firing->latency.count();
        }
        list.push_back(std::move(entry));
    }
    root["markers"] = std::move(list);

    const Firings firings = Firings::among(markers);
    if (firings.count == 0) return;
    const auto if_sent = [&](Milliseconds time) { return firings.sent > 0 ? Json(time.count()) : Json(); };
    root["triggers"] = {{"fired", firings.count},
                        {"sent", firings.sent},
                        {"median_delay_ms", if_sent(firings.median_delay)},
                        {"longest_delay_ms", if_sent(firings.longest_delay)},
                        {"median_latency_ms", if_sent(firings.median_latency)}};
}

}  // namespace ringscope
