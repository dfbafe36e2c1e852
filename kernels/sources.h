#pragma once

#include <string_view>

namespace ringscope::kernels {

/// The text of NAME.cl with its includes in place. Throws std::out_of_range for an unknown name.
std::string_view source_of(std::string_view name);

}  // namespace ringscope::kernels
