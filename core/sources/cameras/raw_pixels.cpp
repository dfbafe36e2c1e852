#include "core/sources/cameras/raw_pixels.h"

#include <cstring>
#include <opencv2/imgproc.hpp>

namespace ringscope {
namespace {

std::size_t raw_bits_per_pixel(const RawEncoding& encoding) {
    switch (encoding.layout) {
        case RawLayout::plain: return 8 * bytes_per_pixel(encoding.pixel.type);
        case RawLayout::bit_stream: return encoding.pixel.significant_bits;
        case RawLayout::gige_pairs:
        case RawLayout::nv12: return 12;
        case RawLayout::bgr: return 24;
        case RawLayout::yuyv:
        case RawLayout::uyvy: return 16;
        default: return 8;
    }
}

/// OpenCV names a mosaic by its second row, from the second column.
int raw_colour_conversion(RawLayout layout) {
    switch (layout) {
        case RawLayout::yuyv: return cv::COLOR_YUV2RGB_YUYV;
        case RawLayout::uyvy: return cv::COLOR_YUV2RGB_UYVY;
        case RawLayout::nv12: return cv::COLOR_YUV2RGB_NV12;
        case RawLayout::bayer_rggb: return cv::COLOR_BayerBG2RGB;
        case RawLayout::bayer_grbg: return cv::COLOR_BayerGB2RGB;
        case RawLayout::bayer_gbrg: return cv::COLOR_BayerGR2RGB;
        case RawLayout::bayer_bggr: return cv::COLOR_BayerRG2RGB;
        default: return cv::COLOR_BGR2RGB;
    }
}

/// At 10 and 12 bits a pixel always lies in exactly two bytes.
void unpack_bit_stream(const std::uint8_t* from, int bits, std::span<std::uint16_t> to) {
    const unsigned mask = (1U << bits) - 1;
    for (std::size_t i = 0; i < to.size(); ++i) {
        const std::size_t bit = i * bits;
        to[i] = static_cast<std::uint16_t>((from[bit / 8] | from[bit / 8 + 1] << 8) >> bit % 8 & mask);
    }
}

void unpack_gige_pairs(const std::uint8_t* from, int bits, std::span<std::uint16_t> to) {
    const int low_bits = bits - 8;
    const unsigned mask = (1U << low_bits) - 1;
    for (std::size_t i = 0; i < to.size(); ++i) {
        const std::uint8_t* pair = from + i / 2 * 3;
        to[i] = static_cast<std::uint16_t>(pair[i % 2 * 2] << low_bits | (pair[1] >> i % 2 * 4 & mask));
    }
}

}  // namespace

bool unpack_raw(const RawEncoding& encoding, Size size, std::span<const std::byte> raw,
                std::size_t padding_bytes, std::span<std::byte> slot) {
    // Unpadded rows need not end on a byte, so such a frame is taken as one long row.
    const std::size_t rows = padding_bytes == 0 ? 1 : size.height;
    const std::size_t row_pixels = size.pixels() / rows;
    const std::size_t bits = raw_bits_per_pixel(encoding);
    const std::size_t row_bytes = (row_pixels * bits + 7) / 8;
    const std::size_t stride_bytes = row_bytes + padding_bytes;
    if (raw.size() + padding_bytes < rows * stride_bytes) return false;

    if (encoding.layout != RawLayout::plain && encoding.pixel.type == PixelType::rgb8) {
        // Formats that share colour between pixels need whole pairs of them.
        const bool planar = encoding.layout == RawLayout::nv12;
        if (((planar || bits == 16) && size.width % 2 != 0) || (planar && size.height % 2 != 0)) return false;
        const std::size_t channels = bits / 8;
        const cv::Mat from(planar ? size.height / 2 * 3 : size.height, size.width,
                           CV_8UC(static_cast<int>(channels)), const_cast<std::byte*>(raw.data()),
                           size.width * channels + padding_bytes);
        cv::Mat to(size.height, size.width, CV_8UC3, slot.data());
        cv::cvtColor(from, to, raw_colour_conversion(encoding.layout));
        return true;
    }
    for (std::size_t row = 0; row < rows; ++row) {
        const auto* from = reinterpret_cast<const std::uint8_t*>(&raw[row * stride_bytes]);
        if (encoding.layout == RawLayout::plain) {
            std::memmove(&slot[row * row_bytes], from, row_bytes);
            continue;
        }
        const std::span to(reinterpret_cast<std::uint16_t*>(slot.data()) + row * row_pixels, row_pixels);
        const auto unpack = encoding.layout == RawLayout::bit_stream ? unpack_bit_stream : unpack_gige_pairs;
        unpack(from, encoding.pixel.significant_bits, to);
    }
    return true;
}

}  // namespace ringscope
