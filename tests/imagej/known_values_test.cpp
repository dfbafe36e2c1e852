// What ImageJ 1.53t measures on public files.
#include <gtest/gtest.h>

#include "core/analysis/colour_map.h"
#include "core/analysis/contrast.h"
#include "core/rois/roi_file.h"
#include "core/rois/roi_mask.h"
#include "core/sources/open_source.h"
#include "core/sources/read_image.h"
#include "tests/support/files.h"

namespace ringscope::test {
namespace {

class KnownValues : public ::testing::Test {
protected:
    void SetUp() override {
        if (!shared_data("polygon.roi")) GTEST_SKIP() << "needs the public recordings";
    }
    static std::filesystem::path data(const char* name) { return shared_data(name).value(); }

    static Image first_frame() {
        return read_image(*open_source({data("imagej_u16_be_stack.tif")})).value().image;
    }

    static void expect_region(const char* name, int pixels, double mean) {
        const Image image = first_frame();
        double sum = 0;
        int count = 0;
        for (const PixelRun& run : mask_of(load_rois(data(name)).at(0), image.format.size)) {
            for (std::size_t i = 0; i < run.count; ++i, ++count) sum += image.view().grey(run.first + i);
        }
        EXPECT_EQ(count, pixels);
        EXPECT_NEAR(sum / count, mean, 5e-7);
    }

    static int sum_of(const ColourMap& map) {
        int sum = 0;
        for (const Rgb& colour : map) sum += colour.r + colour.g + colour.b;
        return sum;
    }
};

TEST_F(KnownValues, Rois) {
    expect_region("polygon.roi", 7164, 499.578308);
    expect_region("oval_left.roi", 16, 504.375);
}

TEST_F(KnownValues, AutoContrastAndOtsu) {
    const Image image = first_frame();
    EXPECT_EQ(auto_contrast(image.view()), (Range{484, 518}));
    EXPECT_EQ(otsu_lower_threshold(image.view()), 499);
}

TEST_F(KnownValues, Luts) {
    EXPECT_EQ(sum_of(load_colour_map(data("fire_raw768.lut"))), 96941);
    EXPECT_EQ(sum_of(load_colour_map(data("5_ramps_text.lut"))), 51773);
    EXPECT_EQ(load_colour_map(data("fire_raw768.lut")), load_colour_map("fire"));
}

}  // namespace
}  // namespace ringscope::test
