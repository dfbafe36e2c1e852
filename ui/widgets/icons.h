#pragma once

#include <QIcon>

#include <cstdint>

namespace ringscope::ui {

enum class Icon : std::uint8_t {
    open,
    play,
    pause,
    step_back,
    step_forward,
    loop,
    snapshot,
    pointer,
    crop,
    side_by_side,
    zoom_in,
    zoom_out,
    fit,
    full_screen,
    timing,
    side_panel,
    close,
    application,
};

QIcon icon(Icon which);

}  // namespace ringscope::ui
