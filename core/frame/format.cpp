#include "core/frame/format.h"

#include <fmt/format.h>

#include "core/base/error.h"

namespace ringscope {

std::string_view name_of(PixelType type) {
    switch (type) {
        case PixelType::mono8: return "mono8";
        case PixelType::mono16: return "mono16";
        case PixelType::int16: return "int16";
        case PixelType::float32: return "float32";
        case PixelType::rgb8: return "rgb8";
    }
    return {};
}

std::size_t bytes_per_pixel(PixelType type) {
    switch (type) {
        case PixelType::mono8: return 1;
        case PixelType::mono16:
        case PixelType::int16: return 2;
        case PixelType::rgb8: return 3;
        case PixelType::float32: return 4;
    }
    return 0;
}

PixelFormat PixelFormat::full(PixelType type) {
    return {type, static_cast<int>(8 * bytes_per_pixel(type)) / channel_count(type)};
}

std::optional<Range> PixelFormat::sensor_range() const {
    if (type == PixelType::float32) return std::nullopt;
    const double levels = 1 << significant_bits;
    return type == PixelType::int16 ? Range{-levels / 2, levels / 2 - 1} : Range{0, levels - 1};
}

Size checked_frame_size(std::int64_t width, std::int64_t height) {
    if (width < 1 || height < 1) throw Error(fmt::format("A frame of {}x{} has no pixels.", width, height));
    if (width > max_frame_pixels / height) {
        throw Error(fmt::format("A frame of {}x{} is above the limit of {} megapixels.", width, height,
                                max_frame_pixels / 1'000'000));
    }
    return {static_cast<int>(width), static_cast<int>(height)};
}

}  // namespace ringscope
