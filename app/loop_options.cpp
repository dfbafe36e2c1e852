#include "app/loop_options.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/loop/firings.h"

namespace ringscope {

void check_loop_options(const Options& options, const Settings& settings, bool is_window) {
    check_link_addresses(options.links);
    if (!settings.trigger.rule) {
        for (const std::string_view name : {"send", "hysteresis", "refractory"}) {
            if (name == "send" ? options.links.send.has_value() : options.gives(name))
                throw UsageError(fmt::format("--{} is for a trigger. Add --trigger 'ROI>V'.", name));
        }
    }
    // A preset's trigger that sends nothing is worth only a warning. In the window, ROIs that were not typed
    // may be remembered, or drawn later.
    const bool is_meant = options.gives("trigger") || options.links.send;
    if (!is_meant || (is_window && !options.rois)) return;
    if (const std::string problem = missing_trigger_trace(settings); !problem.empty())
        throw UsageError(problem);
}

std::string loop_summary(const Options& options, const StreamStatus& status, const ClosedLoop& loop) {
    std::string text;
    const Firings firings = Firings::among(status.markers);
    if (options.gives("trigger") || options.links.send || firings.count > 0) text = firings.in_words() + '\n';
    if (const auto& device = options.links.markers_from)
        text += fmt::format("Markers from {}: {}.\n", device->place, loop.links().status().bytes_marked);
    return text;
}

}  // namespace ringscope
