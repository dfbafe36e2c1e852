#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "core/sources/open_source.h"
#include "core/sources/read_image.h"

namespace ringscope::test {

/// The bytes of each frame that is left.
std::vector<std::string> remaining_frames(Source& source);

/// Takes the source's notices, a line each.
std::string notices_of(Source& source);

::testing::AssertionResult mentions(const std::string& text, std::string_view part);

/// Frame `number` of a made-up recording: `bytes` bytes that no other frame has.
std::string numbered_frame(int number, std::size_t bytes);

struct LibtiffStack {
    Size size{24, 20};
    int bits = 16;
    int compression = 1;
    int predictor = 1;
    int first_number = 0;
    int pages = 4;
    std::string description;

    std::size_t frame_bytes() const { return size.pixels() * bits / 8; }
    /// Writes numbered frames with libtiff, and returns them.
    std::vector<std::string> write(const std::filesystem::path& path) const;
};

}  // namespace ringscope::test
