#include "core/files/tiff_part.h"

#include <fmt/format.h>
#include <tiff.h>

#include <bit>
#include <cmath>

namespace ringscope {
namespace {

// The head of the file holds the values that are too long for a directory entry.
constexpr std::uint32_t tiff_first_link_at = 4;
constexpr std::uint32_t tiff_description_at = 8;
constexpr std::uint32_t tiff_description_bytes = 200;
constexpr std::uint32_t tiff_resolution_at = tiff_description_at + tiff_description_bytes;
constexpr std::uint32_t tiff_y_resolution_at = tiff_resolution_at + 8;
constexpr std::uint32_t tiff_rgb_bits_at = tiff_y_resolution_at + 8;
constexpr std::uint32_t tiff_head_bytes = 242;

// A page is its directory, filler and its pixels. Pages start two bytes past a multiple of four, so a
// directory's link, its last four bytes, is aligned, and no kill or power cut can leave half of one. The next
// directory follows the pixels at once: given a gap, tifffile takes a short ImageJ stack for one block, and
// misreads it.
constexpr std::uint32_t tiff_entry_bytes = 12;
constexpr std::uint32_t tiff_directory_room_bytes = 208;
constexpr std::uint32_t tiff_link_bytes = 4;
constexpr std::uint32_t tiff_alignment_bytes = 16;

template <typename Number>
void put_native(std::string& bytes, Number value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof(value));
}

struct TiffEntry {
    std::uint16_t tag;
    TIFFDataType type;
    std::uint32_t value;  ///< Or where the values are.
    std::uint32_t count = 1;
};

std::uint32_t tiff_sample_format(PixelType type) {
    if (type == PixelType::float32) return SAMPLEFORMAT_IEEEFP;
    return type == PixelType::int16 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

std::vector<TiffEntry> tiff_entries(const FrameFormat& format, bool calibrated, std::uint32_t pixels_at,
                                    bool is_first) {
    const auto number = [](auto value) { return static_cast<std::uint32_t>(value); };
    const PixelType type = format.pixel.type;
    const bool rgb = type == PixelType::rgb8;
    std::vector<TiffEntry> entries{
        {TIFFTAG_IMAGEWIDTH, TIFF_LONG, number(format.size.width)},
        {TIFFTAG_IMAGELENGTH, TIFF_LONG, number(format.size.height)},
        {TIFFTAG_BITSPERSAMPLE, TIFF_SHORT, rgb ? tiff_rgb_bits_at : number(8 * bytes_per_pixel(type)),
         number(channel_count(type))},
        {TIFFTAG_COMPRESSION, TIFF_SHORT, COMPRESSION_NONE},
        {TIFFTAG_PHOTOMETRIC, TIFF_SHORT, number(rgb ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK)}};
    if (is_first)
        entries.push_back(
            {TIFFTAG_IMAGEDESCRIPTION, TIFF_ASCII, tiff_description_at, tiff_description_bytes});
    entries.insert(entries.end(), {{TIFFTAG_STRIPOFFSETS, TIFF_LONG, pixels_at},
                                   {TIFFTAG_SAMPLESPERPIXEL, TIFF_SHORT, number(channel_count(type))},
                                   {TIFFTAG_ROWSPERSTRIP, TIFF_LONG, number(format.size.height)},
                                   {TIFFTAG_STRIPBYTECOUNTS, TIFF_LONG, number(format.bytes())}});
    if (type == PixelType::mono16 && format.pixel.significant_bits < 16)
        entries.push_back({TIFFTAG_MAXSAMPLEVALUE, TIFF_SHORT, (1U << format.pixel.significant_bits) - 1});
    if (calibrated) {
        entries.insert(entries.end(), {{TIFFTAG_XRESOLUTION, TIFF_RATIONAL, tiff_resolution_at},
                                       {TIFFTAG_YRESOLUTION, TIFF_RATIONAL, tiff_y_resolution_at},
                                       {TIFFTAG_RESOLUTIONUNIT, TIFF_SHORT, RESUNIT_NONE}});
    }
    if (!rgb) entries.push_back({TIFFTAG_SAMPLEFORMAT, TIFF_SHORT, tiff_sample_format(type)});
    return entries;
}

std::uint32_t tiff_directory_bytes(const std::vector<TiffEntry>& entries) {
    return 2 + tiff_entry_bytes * static_cast<std::uint32_t>(entries.size()) + tiff_link_bytes;
}

/// Pixels per micrometre, over a power of ten so that a typed pixel size comes back exactly.
void put_resolution(std::string& bytes, double pixel_size_um) {
    double scale = 1e9;
    while (scale > 1 && scale * pixel_size_um > 2e9) scale /= 10;
    put_native(bytes, static_cast<std::uint32_t>(scale));
    put_native(bytes, static_cast<std::uint32_t>(std::llround(scale * pixel_size_um)));
}

}  // namespace

TiffPart::TiffPart(const OutputPath& path, bool overwrite, const FrameFormat& format,
                   const StackScale& calibration, const StackMark& mark)
    : file_(OutputFile::unpublished(path, overwrite)),
      format_(format),
      calibration_(calibration),
      mark_(mark),
      link_at_(tiff_first_link_at) {
    std::string head = std::endian::native == std::endian::little ? "II" : "MM";
    put_native<std::uint16_t>(head, TIFF_VERSION_CLASSIC);
    put_native<std::uint32_t>(head, 0);
    head += description(false);
    put_resolution(head, calibration.pixel_size_um.value_or(1));
    put_resolution(head, calibration.pixel_size_um.value_or(1) * calibration.pixel_aspect);
    for (int channel = 0; channel < 3; ++channel) put_native<std::uint16_t>(head, 8);
    head.resize(tiff_head_bytes);
    file_.append(head);
}

std::string TiffPart::description(bool with_count) const {
    // There is no `images=`: it would make ImageJ ignore the directories and read the pixels as one block.
    std::string text = "ImageJ=1.11a" + mark_.description_line();
    if (calibration_.channels > 1)
        text += fmt::format("\nchannels={}\nhyperstack=true\nmode=composite", calibration_.channels);
    if (with_count) text += fmt::format("\nframes={}", pages_ / calibration_.channels);
    if (calibration_.pixel_size_um) text += "\nunit=micron";
    if (calibration_.frame_interval)
        text += fmt::format("\nfinterval={}", calibration_.frame_interval->count());
    text += '\n';
    text.resize(tiff_description_bytes - 1, ' ');
    text += '\0';
    return text;
}

std::uint64_t TiffPart::padding_bytes() const {
    return (tiff_alignment_bytes - format_.bytes() % tiff_alignment_bytes) % tiff_alignment_bytes;
}

std::uint64_t TiffPart::stride_bytes() const {
    return format_.bytes() + padding_bytes() + tiff_directory_room_bytes;
}

std::size_t TiffPart::room(std::uint64_t limit_bytes) const {
    const std::size_t pages = limit_bytes > file_.size() ? (limit_bytes - file_.size()) / stride_bytes() : 0;
    return pages - pages % calibration_.channels;
}

void TiffPart::add_directory(std::uint32_t pixels_at, bool is_first, std::uint32_t next_at) {
    const auto entries = tiff_entries(format_, calibration_.pixel_size_um.has_value(), pixels_at, is_first);

    put_native(headers_, static_cast<std::uint16_t>(entries.size()));
    for (const TiffEntry& entry : entries) {
        put_native(headers_, entry.tag);
        put_native(headers_, static_cast<std::uint16_t>(entry.type));
        put_native(headers_, entry.count);
        if (entry.type == TIFF_SHORT && entry.count == 1) {
            put_native(headers_, static_cast<std::uint16_t>(entry.value));
            put_native<std::uint16_t>(headers_, 0);
        } else {
            put_native(headers_, entry.value);
        }
    }
    put_native(headers_, next_at);
    headers_.append(padding_bytes() + tiff_directory_room_bytes - tiff_directory_bytes(entries), '\0');
}

void TiffPart::append(std::span<const ImageView> pages) {
    const auto directory_at = [&, start = file_.size()](std::size_t page) {
        return static_cast<std::uint32_t>(start + page * stride_bytes());
    };
    const auto is_first = [&](std::size_t page) { return pages_ == 0 && page == 0; };
    const auto header_bytes = static_cast<std::uint32_t>(stride_bytes() - format_.bytes());

    headers_.clear();
    for (std::size_t i = 0; i < pages.size(); ++i) {
        add_directory(directory_at(i) + header_bytes, is_first(i),
                      i + 1 < pages.size() ? directory_at(i + 1) : 0);
    }
    pieces_.clear();
    for (std::size_t i = 0; i < pages.size(); ++i) {
        pieces_.push_back({headers_.data() + i * header_bytes, header_bytes});
        pieces_.push_back({const_cast<std::byte*>(pages[i].bytes.data()), format_.bytes()});
    }
    file_.append(pieces_);

    const std::uint32_t link = directory_at(0);
    file_.patch(link_at_, std::as_bytes(std::span(&link, 1)));
    file_.publish();
    const std::size_t last = pages.size() - 1;
    const auto entries = tiff_entries(format_, calibration_.pixel_size_um.has_value(), 0, is_first(last));
    link_at_ = directory_at(last) + tiff_directory_bytes(entries) - tiff_link_bytes;
    pages_ += std::ssize(pages);
    // Unless the counts multiply to the pages, ImageJ ignores the channels, so they must not wait for the
    // end.
    if (calibration_.channels > 1) complete();
}

void TiffPart::complete() {
    const std::string text = description(pages_ > calibration_.channels);
    file_.patch(tiff_description_at, std::as_bytes(std::span(text)));
}

}  // namespace ringscope
