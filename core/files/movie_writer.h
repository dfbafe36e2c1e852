#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "core/frame/image.h"

namespace ringscope {

/// An H.264 MP4 of rgb8 frames, for talks. It is lossy, and an odd width or height grows by a repeated edge.
/// It plays only once it is finished. Throws Error.
class MovieWriter {
public:
    /// The source's rate if players can show that, or else 30.
    static double playback_fps(std::optional<double> source_fps);

    MovieWriter(const std::filesystem::path& path, bool overwrite, double fps);
    ~MovieWriter();

    void append(const ImageView& rgb);
    void finish();

private:
    struct Encoder;
    void open(Size size);

    std::filesystem::path path_;
    bool overwrite_;
    double fps_;
    std::int64_t frames_ = 0;
    std::unique_ptr<Encoder> encoder_;
};

}  // namespace ringscope
