#include "core/sources/channels/phase_doubt.h"

#include <fmt/format.h>

namespace ringscope {

std::string in_words(const PhaseDoubt& doubt) {
    const auto because = [&](std::string_view reason) {
        return fmt::format("The channels may be swapped{}: {}",
                           doubt.from > 0 ? fmt::format(" from frame {} on", doubt.from) : "", reason);
    };
    switch (doubt.cause) {
        case PhaseDoubt::Cause::none: break;
        case PhaseDoubt::Cause::no_counter:
            return because("the source has no frame counter, so lost frames are only estimated");
        case PhaseDoubt::Cause::late_start:
            return because("the camera's counter was already running at the first frame");
        case PhaseDoubt::Cause::estimated_loss:
            return because("frames were lost, and their number is only estimated");
        case PhaseDoubt::Cause::restart:
            return because("the phase of the lights is unknown after an outage or a restart");
        case PhaseDoubt::Cause::uncounted:
            return because("the recording does not list every frame that was lost");
    }
    return {};
}

}  // namespace ringscope
