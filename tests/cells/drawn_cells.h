#pragma once

#include <array>
#include <cmath>
#include <random>

#include "core/files/tiff_stack_writer.h"
#include "core/rois/roi_geometry.h"

namespace ringscope::test {

/// A noisy movie of discs on a background of 1000, at 30 frames a second.
struct DrawnCells {
    struct Cell {
        Vertex centre;  ///< At scale 1.
        double resting = 0;
        double transient = 0;
        int fires_at = 0;
    };
    static constexpr int frames = 96;
    /// The first two touch, and the last is too faint to be proposed.
    static constexpr auto cells = std::to_array<Cell>({{{20, 20}, 0, 60, 10},
                                                       {{32, 21}, 0, 25, 50},
                                                       {{70, 18}, 0, 40, 70},
                                                       {{22, 56}, 40, 0, 0},
                                                       {{72, 58}, 0.7, 0, 0}});
    static constexpr std::size_t clear_cells = 4;

    int scale = 1;  ///< The cells are 12 times this across, and as hard to see.

    Size size() const { return {96 * scale, 80 * scale}; }
    Vertex centre(std::size_t cell) const {
        return {cells.at(cell).centre.x * scale, cells.at(cell).centre.y * scale};
    }

    Image frame(int number) const {
        std::mt19937 random(number + 1);
        Image image(FrameFormat{size(), PixelFormat::full(PixelType::float32)});
        float* const pixels = image.samples<float>().data();
        for (std::size_t i = 0; i < size().pixels(); ++i) pixels[i] = 970 + static_cast<float>(random() % 61);
        for (std::size_t i = 0; i < cells.size(); ++i) {
            const double age = number - cells[i].fires_at;
            const double light = cells[i].resting + (age < 0 ? 0 : cells[i].transient * std::exp(-age / 12));
            const int radius = 6 * scale;
            const Point middle{static_cast<int>(centre(i).x), static_cast<int>(centre(i).y)};
            for (int y = -radius; y < radius; ++y) {
                for (int x = -radius; x < radius; ++x) {
                    if (std::hypot(x + 0.5, y + 0.5) < radius)
                        pixels[(middle.y + y) * size().width + middle.x + x] +=
                            static_cast<float>(light / scale);
                }
            }
        }
        return image;
    }

    void save(const std::filesystem::path& path) const {
        TiffStackWriter stack(path, {.calibration = {0.5, Seconds(1.0 / 30)}});
        for (int number = 0; number < frames; ++number) {
            const Image image = frame(number);
            const ImageView page = image.view();
            stack.append({&page, 1});
        }
        stack.finish();
    }

    /// Whether the outline's box is that of the cell, to an eighth of its diameter.
    bool is_outline_of(std::size_t cell, const Outline& outline) const {
        const Box box = bounds_of({outline});
        const auto is_near = [&](double edge, double expected) {
            return std::abs(edge - expected) <= 1.5 * scale;
        };
        const Vertex at = centre(cell);
        const double radius = 6 * scale;
        return is_near(box.min.x, at.x - radius) && is_near(box.max.x, at.x + radius) &&
               is_near(box.min.y, at.y - radius) && is_near(box.max.y, at.y + radius);
    }
};

}  // namespace ringscope::test
