#pragma once

#include <array>
#include <string>

#include "core/frame/frame.h"
#include "core/settings/choices.h"

namespace ringscope {

/// As frames.csv and the metadata name them.
inline constexpr auto phase_doubt_causes = std::to_array<Choice<PhaseDoubt::Cause>>({
    {PhaseDoubt::Cause::none, ""},
    {PhaseDoubt::Cause::no_counter, "no_counter"},
    {PhaseDoubt::Cause::late_start, "late_start"},
    {PhaseDoubt::Cause::estimated_loss, "estimated_loss"},
    {PhaseDoubt::Cause::restart, "restart"},
    {PhaseDoubt::Cause::uncounted, "uncounted"},
});

/// A sentence without its full stop. Empty if there is no doubt.
std::string in_words(const PhaseDoubt& doubt);

}  // namespace ringscope
