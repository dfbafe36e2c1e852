#pragma once

#include <string>
#include <string_view>

#include "core/settings/settings.h"

namespace ringscope {

constexpr int usual_max_shift_px = 20;
constexpr int longest_max_shift_px = 512;

void parse_value(std::string_view text, MotionTemplate& value);
std::string value_text(const MotionTemplate& value);

/// Whether motion is corrected in any frame, those of a replay included.
bool corrects_motion(const Settings& settings);

/// The file that `--template` names, or nothing.
std::string template_file(const ProcessSettings& process);

/// Whether a template that was made of frames under the one serves under the other.
bool have_same_template(const ProcessSettings& a, const ProcessSettings& b);

}  // namespace ringscope
