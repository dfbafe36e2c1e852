#pragma once

#include <cstddef>

namespace ringscope {

struct Point {
    int x = 0;
    int y = 0;
    bool operator==(const Point&) const = default;
};

struct Size {
    int width = 0;
    int height = 0;
    std::size_t pixels() const { return static_cast<std::size_t>(width) * static_cast<std::size_t>(height); }
    bool operator==(const Size&) const = default;
};

struct Rect {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;
    Size size() const { return {width, height}; }
    bool operator==(const Rect&) const = default;
};

/// An interval of pixel values, both ends included.
struct Range {
    double lo = 0;
    double hi = 0;
    bool operator==(const Range&) const = default;
};

}  // namespace ringscope
