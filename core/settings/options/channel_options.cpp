#include "core/settings/option_set.h"

namespace ringscope {

extern const OptionSet channel_options{};

}  // namespace ringscope
