#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <limits>

#include "core/analysis/colour_map.h"
#include "core/analysis/contrast.h"
#include "core/analysis/lut_file.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ringscope::test {
namespace {

template <typename Sample>
ImageView row_of(PixelType type, const std::vector<Sample>& samples) {
    return {{{static_cast<int>(samples.size()) / channel_count(type), 1}, PixelFormat::full(type)},
            std::as_bytes(std::span(samples))};
}

constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
constexpr float infinite = std::numeric_limits<float>::infinity();

TEST(Contrast, ConstantImagesHaveNeitherRangeNorThreshold) {
    const auto expect_nothing = [](const ImageView& image) {
        EXPECT_FALSE(auto_contrast(image));
        EXPECT_FALSE(otsu_lower_threshold(image));
    };
    expect_nothing(row_of<std::uint8_t>(PixelType::mono8, {7}));
    expect_nothing(row_of<std::uint16_t>(PixelType::mono16, {65535, 65535}));
    expect_nothing(row_of<std::int16_t>(PixelType::int16, {-32768, -32768}));
    expect_nothing(row_of<std::uint8_t>(PixelType::rgb8, {1, 2, 3, 1, 2, 3}));
    expect_nothing(row_of<float>(PixelType::float32, {not_a_number, infinite, -infinite}));
    expect_nothing(row_of<float>(PixelType::float32, {0.0F, -0.0F, not_a_number, infinite}));
}

TEST(Contrast, OnePixelThatDiffersGivesMinimumToMaximum) {
    const auto with_one = [](auto rest, auto one) {
        std::vector samples(3000, rest);
        samples[1234] = one;
        return samples;
    };
    EXPECT_EQ(auto_contrast(row_of(PixelType::mono8, with_one(std::uint8_t{3}, 200))), (Range{3, 200}));
    EXPECT_EQ(auto_contrast(row_of(PixelType::rgb8, with_one(std::uint8_t{3}, 4))), (Range{3, 4}));
    EXPECT_EQ(auto_contrast(row_of(PixelType::int16, with_one(std::int16_t{32767}, -32768))),
              (Range{-32768, 32767}));
    EXPECT_EQ(auto_contrast(row_of(PixelType::float32, with_one(-0.5F, 8))), (Range{-0.5, 8}));
}

TEST(Contrast, OneInAThousandIsCutFromEachEnd) {
    std::vector<std::uint16_t> samples(1000, 500);
    std::copy_n(std::array<std::uint16_t, 4>{0, 490, 510, 4095}.begin(), 4, samples.begin());
    EXPECT_EQ(auto_contrast(row_of(PixelType::mono16, samples)), (Range{490, 510}));
}

TEST(Contrast, InfinitiesAreLeftOutAndNanIsDarkToOtsu) {
    const std::vector<float> clean{-256, -256, -256, -250, 0, 250, 256};
    const std::vector<float> mixed{infinite, -256, -250, not_a_number, 0, 250, -not_a_number, 256, -infinite};
    EXPECT_EQ(auto_contrast(row_of(PixelType::float32, mixed)), (Range{-256, 254}));
    EXPECT_EQ(otsu_lower_threshold(row_of(PixelType::float32, mixed)).value(),
              otsu_lower_threshold(row_of(PixelType::float32, clean)).value());
}

TEST(Contrast, TheWidestAndNarrowestFloatsGiveARange) {
    using Limits = std::numeric_limits<float>;
    for (const auto& samples :
         {std::vector{Limits::lowest(), Limits::max()}, std::vector{0.0F, Limits::denorm_min()}}) {
        const Range range = auto_contrast(row_of(PixelType::float32, samples)).value();
        EXPECT_EQ(range.lo, samples[0]);
        EXPECT_GT(range.hi, range.lo);
        EXPECT_EQ(otsu_lower_threshold(row_of(PixelType::float32, samples)), samples[1]);
    }
}

TEST(ColourMaps, EachHasItsOwnEnds) {
    const auto ends = [](const std::string& name) {
        const ColourMap map = load_colour_map(name);
        return fmt::format("{:02x}{:02x}{:02x} {:02x}{:02x}{:02x}", map[0].r, map[0].g, map[0].b, map[255].r,
                           map[255].g, map[255].b);
    };
    EXPECT_EQ(colour_map_names().size(), 12U);
    EXPECT_EQ(ends("grey"), "000000 ffffff");
    EXPECT_EQ(ends("inverted"), "ffffff 000000");
    EXPECT_EQ(ends("green"), "000000 00ff00");
    EXPECT_EQ(ends("magenta"), "000000 ff00ff");
    EXPECT_EQ(ends("cyan") + ends("yellow"), "000000 00ffff000000 ffff00");
    EXPECT_EQ(ends("red") + ends("blue"), "000000 ff0000000000 0000ff");
    EXPECT_EQ(ends("viridis"), "440154 fde725");
    EXPECT_EQ(ends("inferno"), "000004 fcffa4");
    EXPECT_EQ(ends("diverging"), "123482 8a1614");
    EXPECT_EQ(load_colour_map("diverging")[128], (Rgb{246, 245, 245}));
}

TEST(ColourMaps, GammaMovesTheEntries) {
    EXPECT_EQ(with_gamma(grey_map(), 1), grey_map());
    EXPECT_EQ(with_gamma(grey_map(), 0.5)[64].r, 128);
    EXPECT_EQ(with_gamma(load_colour_map("inverted"), 2)[128].r, 255 - 64);
}

TEST(ColourMaps, MessagesNameTheFileOrTheChoices) {
    const TempDir folder;
    EXPECT_TRUE(fails_with([] { load_colour_map("fier"); }, "grey, inverted"));
    EXPECT_TRUE(fails_with([&] { load_colour_map(folder / "gone.lut"); }, "No such file"));
    write_file(folder / "é.lut", "");
    EXPECT_TRUE(fails_with([&] { load_colour_map(folder / "é.lut"); }, "é.lut: it is empty"));
    std::filesystem::resize_file(folder / "é.lut", max_lut_bytes + 1);
    EXPECT_TRUE(fails_with([&] { load_colour_map(folder / "é.lut"); }, "the limit"));
}

/// 256 rows of `pattern`, in which {0} is the index and {1} to {3} are the colour.
std::string lut_text(const char* pattern, int rows = 256) {
    std::string text;
    for (int i = 0; i < rows; ++i) text += fmt::format(fmt::runtime(pattern), i, 255 - i, i / 2, i * 7 % 256);
    return text;
}

TEST(TextLut, ReadsTheSameHoweverItWasSaved) {
    const std::string plain = lut_text("{1} {2} {3}\n");
    const ColourMap expected = parse_lut(plain);
    ASSERT_EQ(expected[40], (Rgb{215, 20, 24}));
    for (const std::string& text :
         {lut_text("{1}\t{2}\t{3}\r\n"), lut_text("{1},{2},{3}\r"), lut_text("{1}; {2}; {3};\n;;;\n"),
          lut_text("  {1}|{2}|{3} \n\n"), lut_text("\"{1}\",\"{2}\",\"{3}\"\n"),
          lut_text("{1}.0 +{2} {3}e0 # a\n"), "\xef\xbb\xbf" + plain,
          "My 3 ramps\n\nIndex,Red,Green,Blue\n" + lut_text("{0},{1},{2},{3}\n"),
          plain + "Saved in 2020\n\x1a", plain.substr(0, plain.size() - 1)}) {
        EXPECT_EQ(parse_lut(text), expected) << text.substr(0, 40);
    }
}

TEST(TextLut, WhatCannotBeReadIsNamed) {
    const std::string most = lut_text("{1} {2} {3}\r\n", 255);
    const std::vector<std::pair<std::string, std::string>> cases{
        {"1 NA 3\n" + most, "255 rows of red, green and blue from line 2"},
        {"Blue Green Red\n" + lut_text("{3} {2} {1}\n"), "under line 1 are not red"},
        {"Index,R,G\n" + lut_text("{0},{1},{2}\n"), "under line 1 are not red"},
        {"Index,R,G,B\n" + lut_text("{0},{1},{2},\n"), "under line 1 are not red"},
        {most + "1 2 3\n1 2 3\n", "257 rows"},
        {most + "1 x 3\n", "line 256 is not"},
        {most + "1 2\n", "line 256 is not"},
        {most + "1 2 3 4\n", "line 256 has 4 numbers"},
        {most + "1 256 3\n", "line 256 has 256"},
        {most + "1 -2 3\n", "line 256 has -2"},
        {most + "1 nan 3\n", "line 256 has nan"},
        {lut_text("0.{1} 0.{2} 1\n"), "multiply them by 255"},
        {lut_text("{1} {2} {3} 255\n"), "must count the rows"},
        {lut_text("{1},0;{2},0;{3},0\n"), "0 rows"},
        {std::string("\xff\xfe"
                     "1\0 \0",
                     6),
         "UTF-8"},
        {std::string(767, '\0'), "768 bytes and not 767"},
        {"ICOL", "cut short"},
        {std::string("ICOL\0\0\1\0", 8).append(700, 'x'), "cut short"},
        {std::string("ICOL\0\0\1\1", 8).append(900, 'x'), "257 colours"},
        {std::string("ICOL").append(900, '\0'), "0 colours"},
    };
    for (const auto& bad : cases)
        EXPECT_TRUE(fails_with([&] { parse_lut(bad.first); }, bad.second)) << bad.second;
}

}  // namespace
}  // namespace ringscope::test
