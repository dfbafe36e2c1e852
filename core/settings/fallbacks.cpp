#include "core/settings/fallbacks.h"

#include <algorithm>

#include "core/settings/per_channel.h"

namespace ringscope {

std::vector<Settings> plainer_settings(const Settings& wanted) {
    std::vector<Settings> tries;
    const auto add = [&](const auto& change) {
        Settings plainer = wanted;
        change(plainer);
        if (plainer != wanted && std::ranges::count(tries, plainer) == 0) tries.push_back(std::move(plainer));
    };
    const auto drop_source_bound = [](Settings& settings) {
        settings.process.crop.reset();
        settings.process.dark_file.clear();
        settings.process.flat_file.clear();
        settings.process.dark_files.clear();
        settings.process.flat_files.clear();
        settings.process.motion.match_to.reset();
        settings.process.bin = 1;
        settings.process.reference.reset();
    };
    add([](Settings& settings) { settings.process.crop.reset(); });
    add([](Settings& settings) { settings.process.reference.reset(); });
    add([](Settings& settings) { settings.process.background.clear(); });
    add([](Settings& settings) { settings.traces.baseline.reset(); });
    add([](Settings& settings) { settings.display.lut.clear(); });
    add([](Settings& settings) { settings.process.alignment.reset(); });
    add([](Settings& settings) { settings.process.motion.match_to.reset(); });
    add(forget_channels);
    add([](Settings& settings) { settings.transfer = {}; });
    add(drop_source_bound);
    add([](Settings& settings) { settings = {.source = settings.source, .rois = settings.rois}; });
    return tries;
}

}  // namespace ringscope
