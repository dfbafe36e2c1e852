#include "tests/files/file_checks.h"

#include <tiffio.h>

#include <random>

namespace ringscope::test {

std::vector<std::string> remaining_frames(Source& source) {
    std::vector<std::string> frames;
    while (const auto frame = read_image(source)) {
        frames.emplace_back(reinterpret_cast<const char*>(frame->image.bytes.data()),
                            frame->image.bytes.size());
    }
    return frames;
}

std::string notices_of(Source& source) {
    std::string lines;
    for (const std::string& notice : source.take_notices()) lines += notice + '\n';
    return lines;
}

::testing::AssertionResult mentions(const std::string& text, std::string_view part) {
    if (text.find(part) != std::string::npos) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << '"' << part << "\" is not in: " << text;
}

std::string numbered_frame(int number, std::size_t bytes) {
    std::mt19937 random(number);
    std::string frame(bytes, '\0');
    for (char& byte : frame) byte = static_cast<char>(random());
    return frame;
}

std::vector<std::string> LibtiffStack::write(const std::filesystem::path& path) const {
    const std::unique_ptr<TIFF, void (*)(TIFF*)> file(TIFFOpen(path.c_str(), "w"), TIFFClose);
    constexpr int strip_rows = 8;
    std::vector<std::string> frames;
    for (int page = 0; page < pages; ++page) {
        TIFFSetField(file.get(), TIFFTAG_IMAGEWIDTH, size.width);
        TIFFSetField(file.get(), TIFFTAG_IMAGELENGTH, size.height);
        TIFFSetField(file.get(), TIFFTAG_BITSPERSAMPLE, bits);
        TIFFSetField(file.get(), TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
        TIFFSetField(file.get(), TIFFTAG_COMPRESSION, compression);
        TIFFSetField(file.get(), TIFFTAG_ROWSPERSTRIP, strip_rows);
        if (predictor != 1) TIFFSetField(file.get(), TIFFTAG_PREDICTOR, predictor);
        if (predictor == PREDICTOR_FLOATINGPOINT)
            TIFFSetField(file.get(), TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP);
        if (page == 0 && !description.empty())
            TIFFSetField(file.get(), TIFFTAG_IMAGEDESCRIPTION, description.c_str());
        frames.push_back(numbered_frame(first_number + page, frame_bytes()));
        const std::size_t strip_bytes = frame_bytes() / size.height * strip_rows;
        for (std::uint32_t strip = 0; strip * strip_bytes < frame_bytes(); ++strip) {
            std::string bytes = frames.back().substr(strip * strip_bytes, strip_bytes);
            EXPECT_GT(TIFFWriteEncodedStrip(file.get(), strip, bytes.data(), std::ssize(bytes)), 0);
        }
        TIFFWriteDirectory(file.get());
    }
    return frames;
}

}  // namespace ringscope::test
