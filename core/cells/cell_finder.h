#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/cells/stretches.h"
#include "core/rois/roi_geometry.h"

namespace ringscope {

/// What the user says about the cells.
struct CellSearch {
    static constexpr double least_diameter_px = 4;

    double diameter_px = 12;  ///< In the result's pixels.
    double sensitivity =
        0.5;  ///< From 0, which asks for twice the usual evidence, to 1, which asks for half.
};

struct FoundCell {
    Outline outline;         ///< A polygon in the coordinates of Roi.
    double evidence = 0;     ///< 1 is just enough at the usual sensitivity.
    bool is_active = false;  ///< It was found by lighting up, and not by its look in the mean image.
};

/// Proposes the cells of one diameter in a movie. All the work is done when it is made, so that the other
/// calls are quick. They may come from any thread.
class CellFinder {
public:
    /// Throws Error if the movie has no frame or no features, or if such a cell does not fit the image.
    CellFinder(const Stretches& movie, double diameter_px, std::optional<double> fps);
    ~CellFinder();

    /// The clearest first. A higher sensitivity only adds to the end.
    std::span<const FoundCell> cells(double sensitivity) const;
    /// The outline of a cell that the user has pointed at, however faint. Nothing outside the image.
    std::optional<Outline> grow(const Vertex& at) const;
    /// What limits the result; empty if nothing does.
    const std::string& caution() const { return caution_; }

private:
    struct Evidence;

    std::unique_ptr<const Evidence> evidence_;
    std::vector<FoundCell> cells_;
    std::string caution_;
};

/// Polygons named cell1, cell2 and so on, with numbers that `others` do not use.
std::vector<Roi> cell_rois(std::span<const Outline> outlines, std::span<const Roi> others = {});

}  // namespace ringscope
