#include "app/options.h"

#include <algorithm>

namespace ringscope {

Settings Options::over(Settings base) const {
    if (source && *source != base.source.location) base = with_source(std::move(base), {.location = *source});
    if (preset) base = with_preset(std::move(base), *preset);
    // A scene that was typed holds against the preset's.
    if (source && *source != "demo") base.source.location = *source;
    if (rois) base.rois = *rois;
    return with_options(std::move(base), given);
}

bool Options::gives(std::string_view name) const {
    return std::ranges::count(given, name, &OptionValue::name) > 0;
}

}  // namespace ringscope
