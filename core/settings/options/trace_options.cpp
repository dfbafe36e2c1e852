#include "core/settings/option_set.h"

namespace ringscope {

extern const OptionSet trace_options{};

}  // namespace ringscope
