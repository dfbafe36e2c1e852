#include "core/settings/option_set.h"

namespace ringscope {

extern const OptionSet trigger_options{};

}  // namespace ringscope
