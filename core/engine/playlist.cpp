#include "core/engine/playlist.h"

#include <algorithm>

namespace ringscope {

Playlist Playlist::leading_to(std::int64_t frame, const Recipe& recipe, bool has_baseline) {
    // Every result says whether its frame repeats the one before.
    const int history = std::max(1, recipe.frames_of_history());
    return {.baseline_frames = has_baseline ? 0 : baseline_length(recipe),
            .history_from = std::max<std::int64_t>(0, frame - history),
            .shown_from = frame};
}

std::int64_t Playlist::after(std::int64_t frame) const {
    return frame + 1 == baseline_frames ? std::max(frame + 1, history_from) : frame + 1;
}

int baseline_length(const Recipe& recipe) {
    const bool used =
        info_of(recipe.operation).uses_reference && recipe.reference.kind == Reference::Kind::first;
    return used ? recipe.reference.count : 0;
}

}  // namespace ringscope
