#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "core/frame/image.h"

namespace ringscope {

/// A movie of any length in bounded memory: the mean image of each of up to 100 stretches of time. When there
/// would be more, the two shortest neighbours become one. A copy shares the images, which never change.
class Stretches {
public:
    struct Stretch {
        std::shared_ptr<const Image> mean;  ///< float32; NaN where no frame had a value.
        std::int64_t frames = 0;
        bool operator==(const Stretch&) const = default;
    };

    Stretches() = default;
    /// `movie_frames` is the movie's length, if that is known.
    Stretches(Size size, std::optional<std::int64_t> movie_frames);

    /// How long the next stretch should be.
    std::int64_t wanted_frames() const { return wanted_frames_; }
    void add(Image mean, std::int64_t frames);

    const std::vector<Stretch>& all() const { return stretches_; }
    std::int64_t frames() const;
    bool operator==(const Stretches&) const = default;

private:
    std::vector<Stretch> stretches_;
    std::int64_t capacity_ = 2;
    std::int64_t wanted_frames_ = 1;
};

}  // namespace ringscope
