#include <gtest/gtest.h>

#include <algorithm>
#include <functional>

#include "core/cells/cell_files.h"
#include "tests/cells/drawn_cells.h"

namespace ringscope::test {
namespace {

Stretches stretches_of(int frames, const std::function<Image(int)>& frame) {
    Stretches movie(frame(0).format.size, frames);
    for (int number = 0; number < frames; ++number) movie.add(frame(number), 1);
    return movie;
}

Image image_of_value(float value, Size size = {48, 40}) {
    Image image(FrameFormat{size, PixelFormat::full(PixelType::float32)});
    std::ranges::fill(image.samples<float>(), value);
    return image;
}

void expect_the_clear_cells(const DrawnCells& drawn, std::span<const FoundCell> found) {
    EXPECT_EQ(found.size(), DrawnCells::clear_cells);
    for (std::size_t cell = 0; cell < DrawnCells::clear_cells; ++cell) {
        const auto match = std::ranges::find_if(
            found, [&](const FoundCell& one) { return drawn.is_outline_of(cell, one.outline); });
        ASSERT_NE(match, found.end()) << "cell " << cell;
        EXPECT_EQ(match->is_active, DrawnCells::cells.at(cell).transient > 0) << "cell " << cell;
    }
}

TEST(CellFinder, FindsTouchingAndSilentCellsOfAnySize) {
    for (const int scale : {1, 2}) {
        const DrawnCells drawn{scale};
        const CellFinder finder(stretches_of(DrawnCells::frames, [&](int i) { return drawn.frame(i); }),
                                12 * scale, 30);
        expect_the_clear_cells(drawn, finder.cells(0.5));
        EXPECT_EQ(finder.caution(), "");
        EXPECT_GT(finder.cells(1).size(), finder.cells(0).size());
    }
}

TEST(CellFinder, IsNotMisledByBleachingFlickerOrRaggedBorders) {
    const DrawnCells drawn{};
    const auto frame = [&](int number) {
        Image image = drawn.frame(number);
        int pixel = 0;
        for (float& value : image.samples<float>()) {
            value *= static_cast<float>(std::exp(-number / 200.0) * (1 + 0.05 * std::sin(number)));
            if (pixel++ % drawn.size().width < 1 + number * 7 % 5) value = NAN;
        }
        return image;
    };
    expect_the_clear_cells(drawn, CellFinder(stretches_of(DrawnCells::frames, frame), 12, 30).cells(0.5));
}

TEST(CellFinder, GrowsACellFromAClickOffItsMiddle) {
    const DrawnCells drawn{};
    const CellFinder finder(stretches_of(DrawnCells::frames, [&](int i) { return drawn.frame(i); }), 12, 30);
    EXPECT_TRUE(drawn.is_outline_of(1, finder.grow({30.5, 23}).value()));
    EXPECT_TRUE(drawn.is_outline_of(3, finder.grow({24, 54}).value()));
    EXPECT_FALSE(finder.grow({-0.5, 10}));
    EXPECT_FALSE(finder.grow({96, 10}));
    EXPECT_TRUE(finder.grow({0, 0}));
}

TEST(CellFinder, SearchesOnlyTheMeanOfAShortMovieAndSaysSo) {
    const DrawnCells drawn{};
    const CellFinder finder(stretches_of(3, [&](int i) { return drawn.frame(i); }), 12, 30);
    ASSERT_EQ(finder.cells(0.5).size(), 1U);
    EXPECT_TRUE(drawn.is_outline_of(3, finder.cells(0.5)[0].outline));
    EXPECT_NE(finder.caution().find("With 3 frames the movie is too short"), std::string::npos);
}

TEST(CellFinder, FindsNothingInNoise) {
    std::mt19937 random(5);
    const auto noise = [&](int /*number*/) {
        Image image = image_of_value(0, {96, 96});
        for (float& value : image.samples<float>()) value = static_cast<float>(random() % 100);
        return image;
    };
    EXPECT_TRUE(CellFinder(stretches_of(40, noise), 12, 30).cells(0.5).empty());
}

TEST(CellFinder, RefusesWhatItCannotSearch) {
    const auto refusal = [](const Stretches& movie, double diameter) {
        try {
            CellFinder(movie, diameter, {}).cells(1);
        } catch (const Error& error) {
            return std::string(error.what());
        }
        return std::string();
    };
    for (const float value : {0.0F, 700.0F, NAN}) {
        const Stretches flat = stretches_of(10, [&](int) { return image_of_value(value); });
        EXPECT_NE(refusal(flat, 12).find("featureless"), std::string::npos) << value;
        EXPECT_NE(refusal(flat, 41).find("48x40"), std::string::npos);
    }
    EXPECT_NE(refusal({}, 12).find("no frame"), std::string::npos);
}

TEST(Stretches, StayFewAndEvenAndKeepEveryFrame) {
    Stretches movie({2, 1}, std::nullopt);
    double expected = 0;
    for (int i = 0; i < 1000; ++i) {
        Image image = image_of_value(static_cast<float>(i), {2, 1});
        if (i > 0) image.samples<float>()[1] = NAN;
        expected += static_cast<double>(i * movie.wanted_frames());
        movie.add(std::move(image), movie.wanted_frames());
    }
    ASSERT_EQ(movie.all().size(), 100U);
    double sum = 0;
    for (const Stretches::Stretch& stretch : movie.all()) {
        sum += stretch.mean->view().grey(0) * static_cast<double>(stretch.frames);
        EXPECT_GE(3 * stretch.frames, movie.wanted_frames());
    }
    EXPECT_NEAR(sum / expected, 1, 1e-5);
    EXPECT_EQ(movie.all().front().mean->view().grey(1), 0);
}

TEST(CellRois, TakeFreeNamesAndTheFirstKeepsASharedPixel) {
    const auto square = [](double x) { return Outline{{x, 0}, {x + 2, 0}, {x + 2, 1}, {x, 1}}; };
    const std::vector<Roi> rois = cell_rois(std::array{square(0), square(1)}, std::array{Roi{"cell2"}});
    EXPECT_EQ(rois.at(0).name, "cell1");
    EXPECT_EQ(rois.at(1).name, "cell3");
    Image labels = label_image(rois, {4, 1});
    EXPECT_TRUE(std::ranges::equal(labels.samples<std::uint16_t>(), std::array{1, 1, 2, 0}));
}

}  // namespace
}  // namespace ringscope::test
