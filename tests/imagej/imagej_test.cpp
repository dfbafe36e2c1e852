// Compares with ImageJ itself, which runs once for the whole suite.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <memory>
#include <random>

#include "core/analysis/colour_map.h"
#include "core/analysis/contrast.h"
#include "core/rois/roi_codec.h"
#include "core/rois/roi_file.h"
#include "core/rois/roi_geometry.h"
#include "core/rois/roi_mask.h"
#include "tests/support/files.h"

namespace ringscope::test {
namespace {

constexpr Size oracle_size{97, 83};
constexpr const char* imagej_jar = "/usr/share/java/ij.jar";

double between(std::mt19937& random, double lo, double hi) {
    return std::uniform_real_distribution<double>(lo, hi)(random);
}

/// Whole, half and third pixels, as drawing and binning make them, and any fraction.
std::vector<Roi> random_rois(std::mt19937& random) {
    std::vector<Roi> rois;
    for (int i = 0; i < 1500; ++i) {
        const double grain = std::array{1, 2, 3, 1 << 20}.at(random() % 4);
        const auto number = [&] { return std::round(between(random, -20, 110) * grain) / grain; };
        Roi roi{fmt::format("cell/é 細胞 🔬 {}", i), static_cast<RoiShape>(i % 5), {}};
        roi.outlines.resize(roi.shape == RoiShape::composite ? 1 + random() % 3 : 1);
        for (Outline& outline : roi.outlines) {
            outline.resize(has_two_corners(roi.shape) ? 2 : 3 + random() % 9);
            for (Vertex& point : outline) point = {number(), number()};
        }
        rois.push_back(roi);
    }
    rois.push_back({"beyond 16 bits", RoiShape::polygon, {{{-70000, 10}, {90000, 20}, {50, 70}}}});
    rois.push_back({"wide", RoiShape::rectangle, {{{-6000, 10}, {70000, 20}}}});
    Roi many{"70,000 points", RoiShape::freehand, {Outline(70000)}};
    for (std::size_t i = 0; i < 70000; ++i) {
        const double angle = static_cast<double>(i) / 11141;
        many.outlines[0][i] = {50 + 30 * std::cos(angle), 40 + 30 * std::sin(angle)};
    }
    rois.push_back(many);
    return rois;
}

/// Two populations of any width, from a few levels to the type's whole range, with some hot pixels.
std::vector<float> random_samples(std::mt19937& random, PixelType type, std::size_t count) {
    const Range limits = PixelFormat::full(type).sensor_range().value_or(Range{-3, 40});
    const double spread = 3 * std::pow((limits.hi - limits.lo) / 12, between(random, 0, 1));
    const double level = between(random, limits.lo, limits.hi);
    const double bright_share = between(random, 0, 0.6);
    const double hot_share = random() % 2 == 0 ? 0.001 : 0;
    std::normal_distribution<double> noise(level, spread);
    std::vector<float> samples(count);
    for (float& sample : samples) {
        const double chance = between(random, 0, 1);
        const double value =
            chance < hot_share ? limits.hi : noise(random) + (chance < bright_share ? 4 * spread : 0);
        if (type != PixelType::float32) {
            sample = static_cast<float>(std::clamp(std::round(value), limits.lo, limits.hi));
        } else {
            sample = chance > 0.99 ? std::numeric_limits<float>::quiet_NaN() : static_cast<float>(value);
        }
    }
    return samples;
}

Image image_from(const std::vector<float>& samples, PixelType type) {
    Image image({{static_cast<int>(samples.size()) / channel_count(type), 1}, PixelFormat::full(type)});
    const auto fill = [&](auto into) { std::copy(samples.begin(), samples.end(), into.begin()); };
    switch (type) {
        case PixelType::mono16: fill(image.samples<std::uint16_t>()); break;
        case PixelType::int16: fill(image.samples<std::int16_t>()); break;
        case PixelType::float32: fill(image.samples<float>()); break;
        default: fill(image.samples<std::uint8_t>());
    }
    return image;
}

std::vector<Image> write_random_images(std::mt19937& random, const std::filesystem::path& path) {
    std::vector<Image> images;
    std::vector<float> file;
    for (int i = 0; i < 600; ++i) {
        const auto type = static_cast<PixelType>(i % 5);
        const std::size_t pixels = 40 + random() % 6000;
        const auto samples =
            random_samples(random, type, pixels * static_cast<std::size_t>(channel_count(type)));
        images.push_back(image_from(samples, type));
        file.insert(file.end(), {static_cast<float>(type), static_cast<float>(pixels)});
        file.insert(file.end(), samples.begin(), samples.end());
    }
    write_file(path, {reinterpret_cast<const char*>(file.data()), file.size() * sizeof(float)});
    return images;
}

void write_random_luts(std::mt19937& random, const TempDir& folder) {
    std::string raw(970, '\0');
    for (char& byte : raw) byte = static_cast<char>(random());
    write_file(folder / "raw.lut", raw.substr(0, 768));
    write_file(folder / "long raw.lut", raw);
    for (const int colours : {256, 255, 100, 32}) {
        std::string header = std::string("ICOL").append(28, '\0');
        header[6] = static_cast<char>(colours >> 8);
        header[7] = static_cast<char>(colours);
        write_file(folder / fmt::format("nih {}.lut", colours), header + raw.substr(0, 768));
    }
    std::string plain;
    std::string indexed = "Index\tRed\tGreen\tBlue\n";
    for (int i = 0; i < 256; ++i) {
        plain += fmt::format("{} {} {}.7\n", random() % 256, random() % 256, random() % 255);
        indexed += fmt::format("{}\t{}\t{}\t{}\n", i, random() % 256, random() % 256, random() % 256);
    }
    write_file(folder / "plain.lut", plain);
    write_file(folder / "indexed.lut", indexed);
}

/// The questions for ImageJ, and the folder with its answers.
struct OracleRun {
    TempDir folder;
    std::vector<Roi> our_rois;
    std::vector<Image> images;
    int status = 0;

    OracleRun() {
        std::mt19937 random(1);
        our_rois = random_rois(random);
        save_rois(folder / "ours.zip", our_rois);
        images = write_random_images(random, folder / "images.bin");
        write_random_luts(random, folder);
        status = std::system(fmt::format("java -XX:TieredStopAtLevel=1 -Djava.awt.headless=true "
                                         "-Duser.home='{2}' -cp {0} '{1}' '{2}'",
                                         imagej_jar, IMAGEJ_ORACLE, folder.path().string())
                                 .c_str());
    }
};

class ImageJ : public ::testing::Test {
protected:
    static const OracleRun& oracle() {
        static const OracleRun run;
        return run;
    }

    void SetUp() override {
        if (!std::filesystem::exists(imagej_jar) || std::system("javac -version >/dev/null 2>&1") != 0) {
            GTEST_SKIP() << "needs ImageJ and a Java development kit";
        }
        ASSERT_EQ(oracle().status, 0);
    }

    /// Compares the names, pixels, counts and means. Returns ImageJ's name for each one's type.
    static std::vector<std::string> expect_same_regions(const std::vector<Roi>& rois,
                                                        const std::string& name) {
        const std::string masks = read_file(oracle().folder / (name + ".masks"));
        EXPECT_EQ(masks.size(), rois.size() * oracle_size.pixels());
        std::ifstream table(oracle().folder / (name + ".txt"));
        std::vector<std::string> types(rois.size());
        for (std::size_t i = 0; i < rois.size(); ++i) {
            std::string their_name;
            double count = 0;
            double mean = 0;
            std::getline(std::getline(table >> std::ws, their_name), types[i]) >> count >> mean;
            EXPECT_EQ(rois[i].name, their_name);

            // Each pixel of ImageJ's image holds its own index.
            std::string mask(oracle_size.pixels(), '\0');
            double sum = 0;
            for (const PixelRun& run : mask_of(rois[i], oracle_size)) {
                std::fill_n(mask.begin() + run.first, run.count, 1);
                sum += run.count * (run.first + (run.count - 1) / 2.0);
            }
            EXPECT_EQ(masks.compare(i * mask.size(), mask.size(), mask), 0) << their_name;
            EXPECT_EQ(std::count(mask.begin(), mask.end(), 1), count) << their_name;
            EXPECT_DOUBLE_EQ(count > 0 ? sum / count : 0, mean) << their_name;
        }
        return types;
    }

    static bool equals_answer(const ColourMap& map, const std::filesystem::path& answer) {
        return read_file(answer) == std::string_view(reinterpret_cast<const char*>(map.data()), sizeof(map));
    }
};

TEST_F(ImageJ, ItsRoisHaveTheSamePixelsHere) {
    const auto rois = load_rois(oracle().folder / "theirs.zip");
    ASSERT_EQ(rois.size(), 3000U);
    expect_same_regions(rois, "theirs");
}

TEST_F(ImageJ, ItsRoisKeepTheirPixelsWhenSavedAgain) {
    auto rois = load_rois(oracle().folder / "theirs.zip");
    for (Roi& roi : rois) roi = decode_roi(encode_roi(roi));
    expect_same_regions(rois, "theirs");
}

TEST_F(ImageJ, OpensOurRoisWithTheSamePixels) {
    const auto types = expect_same_regions(oracle().our_rois, "ours");
    EXPECT_EQ(std::vector(types.begin(), types.begin() + 5),
              (std::vector<std::string>{"Rectangle", "Oval", "Polygon", "Freehand", "Composite"}));
}

TEST_F(ImageJ, AutoContrastAndOtsuAreEqual) {
    std::ifstream table(oracle().folder / "images.txt");
    for (const Image& image : oracle().images) {
        SCOPED_TRACE(fmt::format("{}, {} pixels", name_of(image.format.pixel.type), image.format.size.width));
        Range range;
        double threshold = 0;
        ASSERT_TRUE(table >> range.lo >> range.hi >> threshold);
        const Range ours = auto_contrast(image.view()).value();
        EXPECT_EQ(ours.lo, range.lo);
        EXPECT_EQ(ours.hi, range.hi);
        EXPECT_EQ(otsu_lower_threshold(image.view()).value(), threshold);
    }
}

TEST_F(ImageJ, FireIsEqual) {
    EXPECT_TRUE(equals_answer(load_colour_map("fire"), oracle().folder / "fire.answer"));
}

TEST_F(ImageJ, EveryKindOfLutFileReadsTheSame) {
    for (const char* name :
         {"raw", "long raw", "nih 256", "nih 255", "nih 100", "nih 32", "plain", "indexed"}) {
        const std::string path = oracle().folder / fmt::format("{}.lut", name);
        EXPECT_TRUE(equals_answer(load_colour_map(path), path + ".answer")) << name;
    }
}

}  // namespace
}  // namespace ringscope::test
