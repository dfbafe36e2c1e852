#include "core/sources/files/open_image.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <opencv2/imgcodecs.hpp>

#include "core/base/whole_file.h"
#include "core/sources/files/samples.h"
#include "core/sources/files/tiff_file.h"

namespace ringscope {
namespace {

constexpr std::size_t max_image_file_bytes = (std::size_t{1} << 31) - 1;
constexpr std::string_view image_cut_short = "it is damaged or cut short";

std::int64_t big_endian_at(std::string_view bytes, std::size_t offset, std::size_t length) {
    std::int64_t value = 0;
    for (const char byte : bytes.substr(std::min(offset, bytes.size()), length)) {
        value = value << 8 | static_cast<unsigned char>(byte);
    }
    return value;
}

// OpenCV allocates whatever a header asks for, and fills the missing part of a cut JPEG with grey. So the
// size and the end mark are checked first. Each of these returns whether the file is whole.

bool check_png(std::string_view bytes) {
    if (bytes.rfind("IEND") == std::string_view::npos) return false;
    checked_frame_size(big_endian_at(bytes, 16, 4), big_endian_at(bytes, 20, 4));
    return true;
}

bool check_jpeg(std::string_view bytes) {
    constexpr std::int64_t start_of_scan = 0xDA;
    for (std::size_t at = 2; (at = bytes.find('\xFF', at)) != std::string_view::npos;) {
        const std::int64_t marker = big_endian_at(bytes, ++at, 1);
        if (marker == 0xFF) continue;
        if (marker == start_of_scan) return bytes.find("\xFF\xD9", at) != std::string_view::npos;
        if (marker >= 0xC0 && marker <= 0xC3 && at + 8 <= bytes.size()) {
            checked_frame_size(big_endian_at(bytes, at + 6, 2), big_endian_at(bytes, at + 4, 2));
        }
        at += 1 + static_cast<std::size_t>(big_endian_at(bytes, at + 1, 2));
    }
    return false;
}

cv::Mat decode_image_file(const std::filesystem::path& path) {
    std::string bytes = read_whole_file(path, "image", max_image_file_bytes);
    if (bytes.empty()) throw unreadable(path, "the file is empty");
    if ((bytes.starts_with("\x89PNG") && !check_png(bytes)) ||
        (bytes.starts_with("\xFF\xD8") && !check_jpeg(bytes))) {
        throw unreadable(path, image_cut_short);
    }
    cv::Mat image;
    try {
        image = cv::imdecode(cv::Mat(1, static_cast<int>(bytes.size()), CV_8U, bytes.data()),
                             cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR | cv::IMREAD_IGNORE_ORIENTATION);
    } catch (const cv::Exception&) {
        throw unreadable(path, "it is damaged, or its size is above the limit");
    }
    if (image.empty()) throw unreadable(path, "it is damaged, or is not an image");
    return image;
}

class ImageSource final : public Source {
public:
    explicit ImageSource(const std::filesystem::path& path) : image_(decode_image_file(path)) {
        if (image_.depth() != CV_8U && image_.depth() != CV_16U && image_.depth() != CV_32F) {
            throw unreadable(path, "its type of pixel is not supported; save it as a TIFF");
        }
        encoding_ = {image_.depth() == CV_32F ? SampleEncoding::Kind::floating
                                              : SampleEncoding::Kind::unsigned_integer,
                     8 * static_cast<int>(image_.elemSize1()), image_.channels() >= 3};
        info_ = {.name = path.filename(),
                 .format = {checked_frame_size(image_.cols, image_.rows), encoding_.pixel_format()},
                 .frames = 1,
                 .seekable = true};
        if (std::string loss = encoding_.loss(); !loss.empty()) add_notice(std::move(loss));
    }

    const SourceInfo& info() const override { return info_; }
    void seek(std::int64_t frame) override { delivered_ = frame > 0; }

    ReadResult read(SlotSupply& slots, const std::stop_token& /*stop*/) override {
        if (delivered_) return EndOfSource{};
        Frame frame{slots.take()};
        if (!frame.slot) return NoFrame{};
        const Clock::time_point start = Clock::now();
        const auto step = static_cast<std::size_t>(image_.channels());
        const std::size_t row_bytes = info_.format.row_bytes();
        for (int row = 0; row < image_.rows; ++row) {
            const std::span<const std::byte> stored(image_.ptr<std::byte>(row),
                                                    image_.cols * image_.elemSize());
            const std::array<SampleRun, 3> from_bgr{
                {{stored, 2, step}, {stored, 1, step}, {stored, 0, step}}};
            convert_row(encoding_, std::span(from_bgr).last(encoding_.rgb ? 3 : 1),
                        frame.slot.bytes().subspan(row * row_bytes, row_bytes));
        }
        frame.stamp.arrival = Clock::now();
        frame.stamp.capture = frame.stamp.arrival - start;
        delivered_ = true;
        return frame;
    }

private:
    cv::Mat image_;
    SampleEncoding encoding_;
    SourceInfo info_;
    bool delivered_ = false;
};

}  // namespace

std::unique_ptr<Source> open_image(const std::filesystem::path& path) {
    return std::make_unique<ImageSource>(path);
}

}  // namespace ringscope
