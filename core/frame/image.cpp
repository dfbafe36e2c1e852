#include "core/frame/image.h"

#include <cstdint>
#include <cstring>

namespace ringscope {

double ImageView::grey(std::size_t pixel) const {
    switch (format.pixel.type) {
        case PixelType::mono8: return samples<std::uint8_t>()[pixel];
        case PixelType::mono16: return samples<std::uint16_t>()[pixel];
        case PixelType::int16: return samples<std::int16_t>()[pixel];
        case PixelType::float32: return samples<float>()[pixel];
        case PixelType::rgb8: {
            const auto rgb = samples<std::uint8_t>().subspan(3 * pixel, 3);
            return (rgb[0] + rgb[1] + rgb[2]) / 3.0;
        }
    }
    return 0;
}

void pack_rows(const ImageView& image, const Rect& area, std::span<std::byte> into) {
    const std::size_t pixel_bytes = bytes_per_pixel(image.format.pixel.type);
    const std::size_t stride_bytes = image.format.row_bytes();
    const std::size_t row_bytes = area.width * pixel_bytes;
    const std::byte* first = image.bytes.data() + area.y * stride_bytes + area.x * pixel_bytes;
    for (int row = 0; row < area.height; ++row) {
        std::memmove(into.data() + row * row_bytes, first + row * stride_bytes, row_bytes);
    }
}

Image cropped(const ImageView& image, const Rect& area) {
    Image part(FrameFormat{area.size(), image.format.pixel});
    pack_rows(image, area, part.bytes);
    return part;
}

}  // namespace ringscope
