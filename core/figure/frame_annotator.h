#pragma once

#include <optional>
#include <vector>

#include "core/figure/colouring.h"
#include "core/pipeline/result.h"

namespace ringscope {

/// Draws what `--annotate` asks for into the corners of rendered frames, which keep their size.
class FrameAnnotator {
public:
    /// `pixel_size_um` is the width of a pixel of the result. Throws Error for a LUT that cannot be read.
    FrameAnnotator(const Settings& settings, std::optional<double> pixel_size_um, std::optional<double> fps);

    bool draws() const { return wanted_ != FrameAnnotations{}; }
    /// Throws Error if the frame is too small to hold it all.
    void draw(Image& rgb, const Measurements& frame) const;
    /// "12.40 s", or "Frame 372" if it has no time.
    std::string time_text(const FrameStamp& stamp) const;

private:
    FrameAnnotations wanted_;
    std::optional<double> pixel_size_um_;
    int decimals_ = 2;
    std::vector<std::pair<std::size_t, ColourKey>> keys_;  ///< Of each channel shown, without its range.
};

}  // namespace ringscope
