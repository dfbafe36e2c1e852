#include "core/settings/option_set.h"

namespace ringscope {

extern const OptionSet motion_options{};

}  // namespace ringscope
