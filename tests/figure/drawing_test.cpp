#include <gmock/gmock.h>

#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "core/figure/frame_annotator.h"
#include "core/figure/roi_colours.h"
#include "core/figure/scales.h"
#include "core/figure/trace_drawing.h"
#include "core/settings/presets.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ringscope::test {
namespace {

TEST(RoiColours, AreTwentyAndDifferByChannel) {
    std::set<std::array<int, 3>> colours;
    for (std::size_t i = 0; i < std::size_t{20} * max_channels; ++i) {
        const Rgb colour = roi_colour(i % 20, i / 20);
        colours.insert({colour.r, colour.g, colour.b});
    }
    EXPECT_EQ(colours.size(), 20U * max_channels);
}

TEST(Scales, BarsAndTicksAreRoundAndFit) {
    EXPECT_EQ(scale_bar_within(100, 0.65).label, "50 µm");
    EXPECT_DOUBLE_EQ(scale_bar_within(100, 0.65).pixels, 50 / 0.65);
    EXPECT_EQ(scale_bar_within(100, 0.004).label, "200 nm");
    EXPECT_EQ(scale_bar_within(100, 30).label, "2 mm");
    EXPECT_EQ(scale_bar_within(0.3, {}).label, "1 px");
    std::mt19937 random(1);
    std::uniform_real_distribution<double> unit;
    for (int trial = 0; trial < 500; ++trial) {
        const double span = std::pow(10, 12 * unit(random) - 6);
        const double lo = span * (20 * unit(random) - 10);
        const std::vector<double> ticks = round_ticks({lo, lo + span}, 9);
        ASSERT_GE(ticks.size(), 3U);
        const double step = ticks[1] - ticks[0];
        ASSERT_TRUE(ticks.front() >= lo && ticks.front() - step < lo && ticks.back() + step > lo + span);
    }
}

TraceSet set_with_a_spike(std::size_t frames, std::size_t traces, std::size_t frame, std::size_t trace) {
    TraceSet set;
    for (std::size_t i = 0; i < frames; ++i) set.frames.push_back(static_cast<std::int64_t>(i));
    set.traces.assign(traces, {{}, std::vector<double>(frames, 7)});
    set.traces[trace].values[frame] = 9;
    return set;
}

TEST(TraceHistoryOfASet, IsSmallKeepsASpikeAndAFlagAndHasEveryFrameOfAShortStretch) {
    TraceSet set = set_with_a_spike(50'000, 1, 12'345, 0);
    set.shifts.resize(50'000);
    set.shifts[40'001] = {1, -20, 0.5, true};
    const TraceHistory whole = TraceHistory::of(set);
    EXPECT_LE(whole.samples().size(), TraceHistory::capacity);
    EXPECT_EQ(range_of(line_through(whole, [](const auto& sample) { return sample.rois[0]; })),
              (Range{7, 9}));
    EXPECT_EQ(shifts_at_limit(whole), (std::vector<Vertex>{{40'000, -20}}));
    const TraceHistory stretch = TraceHistory::of(set, 12'000, 14'000);
    ASSERT_EQ(stretch.samples().size(), 2000U);
    EXPECT_EQ(stretch.nearest(12'345.4).rois[0].lo, 9);
    EXPECT_EQ(stretch.nearest(12'345.6).rois[0].hi, 7);
}

TEST(HeatMaps, KeepOneFrameOfOneTraceHoweverSmallTheyAreAndLeaveAnOutageEmpty) {
    TraceSet set = set_with_a_spike(3000, 40, 1230, 26);
    for (std::size_t i = 2000; i < 3000; ++i) set.frames[i] += 1000;
    std::vector<std::size_t> columns(40);
    std::iota(columns.begin(), columns.end(), 0);
    HeatMap heat = HeatMap::of(TraceHistory::of(set), {columns, {0, 4000}, {40, 10}, true, {1, 2, 3}});
    ASSERT_EQ(heat.rgb.format.size, (Size{40, 10}));
    EXPECT_EQ(heat.range, (Range{0, 2}));
    const std::span<Rgb> pixels = heat.rgb.samples<Rgb>();
    EXPECT_EQ(pixels[6 * 40 + 12], heat.colours.back());
    EXPECT_EQ(std::ranges::count(pixels, heat.colours.back()), 1);
    EXPECT_EQ(pixels[25], (Rgb{1, 2, 3}));
    EXPECT_EQ(pixels[35], heat.colours.front());
}

class Annotations : public ::testing::Test {
protected:
    Image drawn(const OptionValues& options, Size size = {400, 300}) const {
        Image rgb(FrameFormat{size, {PixelType::rgb8, 8}});
        std::ranges::fill(rgb.samples<Rgb>(), ground);
        FrameAnnotator(with_options({}, options), 0.4, 30).draw(rgb, frame);
        return rgb;
    }

    static constexpr Rgb ground{0, 0, 90};
    Measurements frame{.stamp = {.number = 372, .time = Seconds(12.4)}, .range = {0, 100}};
};

TEST_F(Annotations, AreOffByDefaultAndKeptByAPreset) {
    EXPECT_EQ(std::ranges::count(drawn({}).samples<Rgb>(), ground), 400 * 300);
    const TempDir folder;
    save_preset(folder / "plain.json", {});
    EXPECT_THAT(read_file(folder / "plain.json"),
                ::testing::Not(::testing::ContainsRegex("annotate|figure")));
    const Settings chosen = with_options({}, {{"annotate", "time,scale-bar"}, {"figure-image", "std"}});
    EXPECT_EQ(chosen.pictures.annotations, (FrameAnnotations{true, false, true}));
    save_preset(folder / "mine.json", chosen);
    EXPECT_EQ(with_preset({}, load_preset(folder / "mine.json")).pictures, chosen.pictures);
    EXPECT_EQ(with_preset(chosen, load_preset(folder / "plain.json")).pictures, PictureSettings{});
    EXPECT_TRUE(fails_with(
        [] {
            with_options({}, {{"annotate", "time,logo"}});
        },
        "scale-bar, colour-bar, time"));
}

TEST_F(Annotations, TheScaleBarHasItsLengthAndTheRestOfTheFrameStays) {
    Image rgb = drawn({{"annotate", "scale-bar"}});
    const std::span<Rgb> pixels = rgb.samples<Rgb>();
    std::ptrdiff_t longest = 0;
    for (std::size_t row = 0; row < 300; ++row)
        longest = std::max(longest, std::ranges::count(pixels.subspan(row * 400, 400), Rgb{255, 255, 255}));
    EXPECT_EQ(longest, 50) << "20 µm, at 0.4 µm a pixel";
    EXPECT_EQ(std::ranges::count(pixels.first(std::size_t{400} * 270), ground), 400 * 270);
}

TEST_F(Annotations, TheColourBarFollowsTheLutAndTheRangeAndTheTimeItsFrame) {
    const OptionValues options{{"annotate", "all"}, {"lut", "red"}};
    Image first = drawn(options);
    EXPECT_GT(
        std::ranges::count_if(first.samples<Rgb>(), [](Rgb c) { return c.r > 245 && c.g == 0 && c.b == 0; }),
        5);
    const auto half = static_cast<std::ptrdiff_t>(first.bytes.size() / 2);
    const auto changes = [&] {
        const Image next = drawn(options);
        return std::pair(
            !std::equal(next.bytes.begin(), next.bytes.begin() + half, first.bytes.begin()),
            !std::equal(next.bytes.begin() + half, next.bytes.end(), first.bytes.begin() + half));
    };
    frame.range.hi = 200;
    EXPECT_EQ(changes(), std::pair(false, true));
    frame = {.stamp = {.number = 373, .time = Seconds(12.43)}, .range = {0, 100}};
    EXPECT_EQ(changes(), std::pair(true, false));
    EXPECT_EQ(FrameAnnotator({}, {}, 30).time_text(frame.stamp), "12.43 s");
    EXPECT_EQ(FrameAnnotator({}, {}, 500).time_text(frame.stamp), "12.430 s");
    EXPECT_EQ(FrameAnnotator({}, {}, {}).time_text({.number = 7}), "Frame 7");
    EXPECT_TRUE(fails_with([&] { drawn(options, {64, 64}); }, "64x64 is too small for --annotate"));
}

}  // namespace
}  // namespace ringscope::test
