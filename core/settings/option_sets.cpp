#include <array>

#include "core/settings/option_set.h"

namespace ringscope {

extern const OptionSet basic_options, channel_options, combine_options, motion_options, picture_options,
    trace_options, trigger_options;

std::span<const OptionSet* const> option_sets() {
    static constexpr std::array sets{&basic_options,   &channel_options, &combine_options, &motion_options,
                                     &picture_options, &trace_options,   &trigger_options};
    return sets;
}

}  // namespace ringscope
