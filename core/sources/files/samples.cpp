#include "core/sources/files/samples.h"

#include <fmt/format.h>

#include <cmath>
#include <cstring>
#include <limits>

namespace ringscope {
namespace {

using SampleKind = SampleEncoding::Kind;

template <typename Stored>
struct WholeSample {
    Stored operator()(std::span<const std::byte> stored, std::size_t index) const {
        Stored value{};
        std::memcpy(&value, stored.data() + index * sizeof(Stored), sizeof(Stored));
        return value;
    }
};

struct PackedSample {
    std::size_t bits;
    unsigned operator()(std::span<const std::byte> stored, std::size_t index) const {
        const std::size_t end_bit = (index + 1) * bits;
        const std::size_t end_byte = (end_bit + 7) / 8;
        unsigned window = 0;
        for (std::size_t at = index * bits / 8; at < end_byte; ++at) {
            window = window << 8 | std::to_integer<unsigned>(stored[at]);
        }
        return window >> (8 * end_byte - end_bit) & ((1U << bits) - 1);
    }
};

struct HalfSample {
    float operator()(std::span<const std::byte> stored, std::size_t index) const {
        const int half = WholeSample<std::uint16_t>{}(stored, index);
        const int exponent = half >> 10 & 31;
        const auto fraction = static_cast<float>(half & 1023);
        float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
        if (exponent == 31) size = fraction == 0 ? std::numeric_limits<float>::infinity() : std::nanf("");
        return half >> 15 == 0 ? size : -size;
    }
};

template <typename Pixel, typename Load>
void convert_to_grey(std::span<const SampleRun> runs, Load load, std::span<std::byte> into) {
    const std::span pixels(reinterpret_cast<Pixel*>(into.data()), into.size() / sizeof(Pixel));
    const auto sample = [&](const SampleRun& run, std::size_t x) {
        return static_cast<double>(load(run.stored, run.first + x * run.step));
    };
    if (runs.size() == 1) {
        for (std::size_t x = 0; x < pixels.size(); ++x) pixels[x] = static_cast<Pixel>(sample(runs[0], x));
        return;
    }
    for (std::size_t x = 0; x < pixels.size(); ++x) {
        const double mean = (sample(runs[0], x) + sample(runs[1], x) + sample(runs[2], x)) / 3;
        pixels[x] = static_cast<Pixel>(std::is_integral_v<Pixel> ? std::round(mean) : mean);
    }
}

void interleave_rgb8(std::span<const SampleRun> runs, std::span<std::byte> into) {
    for (std::size_t colour = 0; colour < 3; ++colour) {
        const SampleRun& run = runs[colour];
        for (std::size_t x = 0; x < into.size() / 3; ++x)
            into[3 * x + colour] = run.stored[run.first + x * run.step];
    }
}

void convert_unsigned(int bits, std::span<const SampleRun> runs, std::span<std::byte> into) {
    const PackedSample packed{static_cast<std::size_t>(bits)};
    switch (bits) {
        case 8: return convert_to_grey<std::uint8_t>(runs, WholeSample<std::uint8_t>{}, into);
        case 16: return convert_to_grey<std::uint16_t>(runs, WholeSample<std::uint16_t>{}, into);
        case 32: return convert_to_grey<float>(runs, WholeSample<std::uint32_t>{}, into);
        case 64: return convert_to_grey<float>(runs, WholeSample<std::uint64_t>{}, into);
        default:
            return bits < 8 ? convert_to_grey<std::uint8_t>(runs, packed, into)
                            : convert_to_grey<std::uint16_t>(runs, packed, into);
    }
}

void convert_signed(int bits, std::span<const SampleRun> runs, std::span<std::byte> into) {
    switch (bits) {
        case 8: return convert_to_grey<std::int16_t>(runs, WholeSample<std::int8_t>{}, into);
        case 16: return convert_to_grey<std::int16_t>(runs, WholeSample<std::int16_t>{}, into);
        case 32: return convert_to_grey<float>(runs, WholeSample<std::int32_t>{}, into);
        default: return convert_to_grey<float>(runs, WholeSample<std::int64_t>{}, into);
    }
}

void convert_floating(int bits, std::span<const SampleRun> runs, std::span<std::byte> into) {
    switch (bits) {
        case 16: return convert_to_grey<float>(runs, HalfSample{}, into);
        case 32: return convert_to_grey<float>(runs, WholeSample<float>{}, into);
        default: return convert_to_grey<float>(runs, WholeSample<double>{}, into);
    }
}

}  // namespace

bool SampleEncoding::is_supported() const {
    if (bits == 16 || bits == 32 || bits == 64) return true;
    if (kind == Kind::unsigned_integer) return bits >= 1 && bits < 16;
    return kind == Kind::signed_integer && bits == 8;
}

PixelFormat SampleEncoding::pixel_format() const {
    if (kind == Kind::floating || bits > 16) return PixelFormat::full(PixelType::float32);
    if (kind == Kind::signed_integer) return PixelFormat::full(PixelType::int16);
    if (bits > 8) return {PixelType::mono16, bits + bits % 2};
    return PixelFormat::full(rgb && bits == 8 ? PixelType::rgb8 : PixelType::mono8);
}

bool SampleEncoding::is_native() const {
    const PixelType type = pixel_format().type;
    return bits == PixelFormat::full(type).significant_bits && rgb == (type == PixelType::rgb8) &&
           (kind == Kind::floating) == (type == PixelType::float32);
}

std::string SampleEncoding::loss() const {
    if (rgb && pixel_format().type != PixelType::rgb8) {
        return fmt::format("The file's {} becomes grey: the mean of red, green and blue.", name());
    }
    if (bits > 16 && !is_native()) {
        return fmt::format("The file's {} values become 32-bit floats, which keep about 7 digits.", name());
    }
    return {};
}

std::string SampleEncoding::name() const {
    const char* number = kind == Kind::floating         ? "float"
                         : kind == Kind::signed_integer ? "signed integer"
                                                        : "integer";
    return fmt::format("{}-bit {}", bits, rgb ? "RGB" : number);
}

void convert_row(const SampleEncoding& encoding, std::span<const SampleRun> runs, std::span<std::byte> into) {
    if (encoding.pixel_format().type == PixelType::rgb8) return interleave_rgb8(runs, into);
    switch (encoding.kind) {
        case SampleKind::unsigned_integer: return convert_unsigned(encoding.bits, runs, into);
        case SampleKind::signed_integer: return convert_signed(encoding.bits, runs, into);
        case SampleKind::floating: return convert_floating(encoding.bits, runs, into);
    }
}

}  // namespace ringscope
