// Figures from made-up runs, read back by poppler and measured.
#include "core/figure/figure.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>

#include "core/figure/roi_colours.h"
#include "core/settings/option_table.h"
#include "core/traces/trace_rois.h"
#include "core/traces/trace_rules.h"
#include "tests/figure/pdf_reader.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ringscope::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr double printed_per_point = 300 / 72.0;

/// 101 frames of 100 x 80 pixels, a tenth of a second apart. Trace i rests at 0, and is at 0.8 for ten frames
/// from frame 20 + i mod 60.
class Figures : public ::testing::Test {
protected:
    void set_rois(int count, const std::string& stem = "cell") {
        const int across = static_cast<int>(std::ceil(std::sqrt(count)));
        for (int i = 0; i < count; ++i) {
            const int row = i / across;
            const Vertex corner{4 + 92.0 * (i % across) / across, 6 + 70.0 * row / across};
            settings().rois.push_back(
                {stem + std::to_string(i + 1), RoiShape::oval, {{corner, {corner.x + 4, corner.y + 4}}}});
        }
    }
    Settings& settings() { return provenance.settings; }

    TraceSet traces() const {
        TraceSet set{.axis_label = trace_axis_label(provenance.settings)};
        for (int frame = 0; frame <= 100; ++frame) {
            set.frames.push_back(frame);
            set.times_s.push_back(frame / 10.0);
        }
        for (const Roi& roi : all_trace_rois(provenance.settings)) {
            const auto start = static_cast<std::ptrdiff_t>(20 + set.traces.size() % 60);
            Trace& trace = set.traces.emplace_back(Trace{roi, std::vector<double>(101)});
            std::fill_n(trace.values.begin() + start, 10, 0.8);
        }
        return set;
    }

    /// Every pixel of kind k in channel c is 10 (k + 1) + c.
    static Projections projections(std::size_t channels = 1) {
        Projections all{101, std::vector<Projections::Images>(channels), 0, 100};
        for (std::size_t channel = 0; channel < channels; ++channel) {
            for (std::size_t kind = 0; kind < projection_names.size(); ++kind) {
                Image& image = all.channels[channel].at(kind) = Image({{100, 80}, {PixelType::float32, 32}});
                std::ranges::fill(image.samples<float>(), static_cast<float>(10 * (kind + 1) + channel));
            }
        }
        return all;
    }

    Figure figure() const { return compose_figure(provenance, projections(), traces(), markers); }
    void save(const Figure& drawn) const { save_figure(pdf, true, drawn); }
    /// As blue, green and red at 300 dpi.
    cv::Mat printed() const {
        run_poppler("pdftoppm -r 300 -singlefile", pdf, (folder / "page").string());
        return cv::imread(folder / "page.ppm");
    }

    /// The word before `unit`, together with it.
    std::pair<double, Box> labelled(const std::string& unit) const {
        const std::vector<PdfWord> words = pdf_words(pdf);
        const auto found = std::find_if(words.rbegin(), words.rend(),
                                        [&](const PdfWord& word) { return word.text == unit; });
        const PdfWord& number = words.at(static_cast<std::size_t>(words.rend() - found) - 2);
        return {std::stod(number.text),
                bounds_of({{number.box.min, number.box.max, found->box.min, found->box.max}})};
    }

    TempDir folder;
    std::filesystem::path pdf = folder / "figure.pdf";
    Provenance provenance{.settings = {.process = {.operation = Operation::dff}}};
    std::vector<Marker> markers;
};

cv::Mat pixels_of_colour(const cv::Mat& page, Rgb colour, int tolerance = 12) {
    const cv::Scalar wanted(colour.b, colour.g, colour.r);
    cv::Mat mask;
    cv::inRange(page, wanted - cv::Scalar::all(tolerance), wanted + cv::Scalar::all(tolerance), mask);
    return mask;
}

/// The length of the dark run that lies first on the way from `from` in the direction `toward`, across it.
double length_of_bar(const cv::Mat& page, const Vertex& from, cv::Point toward) {
    const auto is_dark = [&](cv::Point at) { return page.at<cv::Vec3b>(at)[1] < 110; };
    cv::Point at(static_cast<int>(from.x * printed_per_point), static_cast<int>(from.y * printed_per_point));
    for (int step = 0; step < 40 && !is_dark(at); ++step) at += toward;
    at += toward;
    int length = -1;
    for (const int sign : {-1, 1}) {
        for (cv::Point on = at; is_dark(on); on += sign * cv::Point(toward.y, toward.x)) ++length;
    }
    return length;
}

Vertex middle_of(const Box& box) {
    return {(box.min.x + box.max.x) / 2, (box.min.y + box.max.y) / 2};
}

TEST_F(Figures, TheScaleBarIsAsLongAsItSaysInThePdfAndThePng) {
    settings() = with_options({}, {{"lut", "red"}, {"range", "0:1"}, {"bin", "2"}});
    for (const auto pixel_um : {std::optional(0.65), std::optional<double>()}) {
        provenance.source = {.pixel_size_um = pixel_um, .pixel_aspect = pixel_um ? 0.5 : 1};
        save(figure());
        save_figure(folder / "figure.png", true, figure());
        const auto [length, label] = labelled(pixel_um ? "µm" : "px");
        for (const cv::Mat& page : {printed(), cv::imread(folder / "figure.png")}) {
            EXPECT_NEAR(page.cols, 180 / 25.4 * 300, 1);
            const cv::Mat above_bars = page.rowRange(0, static_cast<int>(label.min.y * printed_per_point));
            const cv::Rect image = cv::boundingRect(pixels_of_colour(above_bars, {255, 0, 0}));
            EXPECT_NEAR(image.height, image.width * 0.8 * provenance.source.pixel_aspect, 2);
            const double units_across = pixel_um ? 100 * 2 * *pixel_um : 100;
            EXPECT_NEAR(length_of_bar(page, {middle_of(label).x, label.max.y}, {0, 1}),
                        image.width * length / units_across, 2);
        }
    }
    // 11811 pixels a metre on both axes.
    EXPECT_THAT(read_file(folder / "figure.png"),
                HasSubstr(std::string("pHYs\0\0\x2e\x23\0\0\x2e\x23\x01", 13)));
}

TEST_F(Figures, TheTracesBarsEventsAndMarkersAreWhereTheirValuesSay) {
    set_rois(3);
    markers = {{75, {}, "ATP"}, {900, {}, "later"}};
    Figure drawn = figure();
    drawn.set.traces[1].events = {{.index = 25, .amplitude = 0.8}};
    save(drawn);
    const cv::Mat page = printed();
    cv::Mat second = pixels_of_colour(page, roi_colour(1));
    second.colRange(0, page.cols * 42 / 100) = 0;
    const cv::Rect trace = cv::boundingRect(second);  // 10 s by 0.8, and the line's width.
    const double per_second = (trace.width - 2) / 10.0;

    const auto [seconds, time_label] = labelled("s");
    EXPECT_NEAR(length_of_bar(page, {middle_of(time_label).x, time_label.min.y + 1}, {0, -1}),
                seconds * per_second, 3);
    const auto [value, value_label] = labelled("ΔF/F");
    EXPECT_NEAR(length_of_bar(page, {value_label.min.x + 0.5, middle_of(value_label).y}, {-1, 0}),
                value / 0.8 * (trace.height - 2), 3);

    const auto x_at = [&](double time) {
        return trace.x + 1 + static_cast<int>(std::lround(time * per_second));
    };
    const cv::Mat dark = pixels_of_colour(page, {20, 20, 20});
    EXPECT_NE(dark.at<uchar>(trace.y + 1, x_at(2.5)), 0) << "the event";
    EXPECT_EQ(dark.at<uchar>(trace.y + 1, x_at(2.8)), 0);
    const cv::Rect marker = cv::boundingRect(
        pixels_of_colour(page(trace).colRange(trace.width / 2, trace.width), {105, 105, 105}, 30));
    const int marker_x = trace.x + trace.width / 2 + marker.x;
    EXPECT_NEAR(marker_x, x_at(7.5), 3);
    EXPECT_LE(marker.width, 4);
    EXPECT_THAT(pdf_text(pdf), HasSubstr(" ATP "));
    EXPECT_THAT(pdf_text(pdf), Not(HasSubstr("later")));
    EXPECT_GT(cv::countNonZero(pixels_of_colour(page.colRange(0, page.cols * 41 / 100), roi_colour(1))), 100)
        << "its outline";
}

TEST_F(Figures, OnlyTheProjectionAndTheColoursArePixels) {
    set_rois(12);
    save(figure());
    const std::string images = run_poppler("pdfimages -list", pdf);
    EXPECT_EQ(std::ranges::count(images, '\n'), 4) << images;
    EXPECT_THAT(images, ::testing::ContainsRegex("image +100 +80 +(rgb|gray) +[13] +[18] +image +no"));
    EXPECT_THAT(images, ::testing::ContainsRegex("image +256 +1 "));
    const std::string fonts = run_poppler("pdffonts", pdf);
    EXPECT_THAT(fonts, HasSubstr("yes yes yes"));
    EXPECT_THAT(fonts, Not(::testing::ContainsRegex(" no |Type 3")));
}

TEST_F(Figures, NoTextTouchesAnotherOrLeavesThePage) {
    for (int i = 0; i < 30; ++i)
        markers.push_back({3 * i + 13, {}, "a long label, number " + std::to_string(i)});
    for (const int count : {0, 1, 12, 60, 500}) {
        settings().rois.clear();
        set_rois(count, std::string(300, 'W') + "-");
        Figure drawn = figure();
        drawn.set.shifts.assign(101, {12, -3, 1, true});
        save(drawn);
        const std::vector<PdfWord> words = pdf_words(pdf);
        const std::string info = run_poppler("pdfinfo", pdf);
        const double height = std::stod(info.substr(info.find(" x ", info.find("Page size")) + 3));
        EXPECT_LT(height, 240 / 25.4 * 72) << count;
        for (std::size_t i = 0; i < words.size(); ++i) {
            const Box& a = words[i].box;
            EXPECT_TRUE(a.min.x > 0 && a.min.y > 0 && a.max.x < 510 && a.max.y < height)
                << count << words[i].text;
            for (std::size_t other = 0; other < i; ++other) {
                const Box& b = words[other].box;
                // A word's box includes the room for accents and descenders.
                const bool touch = std::min(a.max.x, b.max.x) - std::max(a.min.x, b.min.x) > 0.5 &&
                                   std::min(a.max.y, b.max.y) - std::max(a.min.y, b.min.y) > 2;
                EXPECT_FALSE(touch) << count << " ROIs: " << words[i].text << " and " << words[other].text;
            }
        }
        const std::string text = pdf_text(pdf);
        EXPECT_THAT(text, HasSubstr("at the search limit"));
        EXPECT_THAT(text, HasSubstr(count == 0     ? " whole "
                                    : count == 500 ? "24 most active of 500"
                                                   : fmt::format(" {} ", count)));
    }
}

TEST_F(Figures, OfManyTracesThoseWithTheLargestEventsAreStacked) {
    set_rois(70);
    Figure drawn = figure();
    drawn.set.traces[68].events = {{.index = 30, .amplitude = 0.8, .prominence = 0.8}};
    save(drawn);
    EXPECT_THAT(pdf_text(pdf), ::testing::AllOf(HasSubstr(" cell69 "), HasSubstr(" cell23 "),
                                                Not(HasSubstr(" cell24 ")), HasSubstr("All 70 traces")));
}

TEST_F(Figures, NamesStayText) {
    set_rois(5);
    settings().rois[0].name = "<b>a</b> &amp;";
    settings().rois[1].name = "Ядро α";
    settings().rois[2].name = "two\nlines";
    settings().rois[3].name = "bad \xff byte";
    settings().rois[4].name = "cell15";
    save(figure());
    for (const char* name : {"1: <b>a</b> &amp;", "2: Ядро α", "3: two lines", "4: bad", "5: cell15"})
        EXPECT_THAT(pdf_text(pdf), HasSubstr(name));
}

TEST_F(Figures, SayWhatTheyLack) {
    set_rois(2);
    Figure drawn = figure();
    drawn.set.times_s.clear();
    std::ranges::fill(drawn.set.traces[0].values, std::nan(""));
    save(drawn);
    EXPECT_THAT(pdf_text(pdf),
                ::testing::AllOf(HasSubstr("no values"), HasSubstr(" Frame "), HasSubstr(" 20 frames "),
                                 Not(HasSubstr("Time")), Not(HasSubstr("event"))));

    Projections blank = projections();
    blank.first_frame = 71;
    blank.frames = 30;
    std::ranges::fill(blank.channels[0].back().samples<float>(), std::nanf(""));
    save(compose_figure(provenance, blank, {}, {{0, {}, "x"}}));
    EXPECT_THAT(pdf_text(pdf), ::testing::AllOf(HasSubstr("Mean of frames 71–100"), Not(HasSubstr("nan"))));
}

TEST_F(Figures, ATraceThatWouldFlattenTheOthersIsReducedAndSaysSo) {
    set_rois(3);
    Figure drawn = figure();
    drawn.set.traces[2].values[90] = 500;
    save(drawn);
    EXPECT_THAT(pdf_text(pdf), HasSubstr("×0.001"));
    EXPECT_LE(labelled("ΔF/F").first, 0.8);
}

TEST_F(Figures, TheViewsRangeAndColoursHoldOnlyForTheResultsValues) {
    const auto layer_with = [&](const OptionValues& options) {
        settings() = with_options({}, options);
        ColouredImage layer = figure().layers.at(0);
        return std::tuple(layer.values.samples<float>()[0], layer.key.range == Range{-1, 1},
                          layer.key.colours == load_colour_map("fire"), layer.key.label);
    };
    const OptionValue range{"range", "-1:1"};
    const OptionValue lut{"lut", "fire"};
    EXPECT_EQ(layer_with({range, lut, {"op", "dff"}}), std::tuple(50, false, false, "Intensity"));
    EXPECT_EQ(layer_with({range, lut}), std::tuple(50, true, true, "Intensity"));
    EXPECT_EQ(layer_with({range, lut, {"op", "flow"}}), std::tuple(10, true, true, "Flow (relative)"));
    EXPECT_EQ(layer_with({range, lut, {"op", "dff"}, {"figure-image", "max"}}),
              std::tuple(20, true, true, "ΔF/F"));
    EXPECT_EQ(layer_with({range, lut, {"figure-image", "correlation"}}),
              std::tuple(40, false, false, "Correlation"));
}

TEST_F(Figures, MergedChannelsHaveTheirColoursAndATraceEach) {
    set_rois(2);
    settings().source.channels = ChannelLayout{ChannelLayout::Kind::left_right};
    settings().process.operation = Operation::none;
    settings().display.ranges = {{RangeMode::fixed, {0, 50}}, {RangeMode::fixed, {0, 255}}};
    save(compose_figure(provenance, projections(2), traces(), {}));
    EXPECT_EQ(printed().at<cv::Vec3b>(600, 700), cv::Vec3b(51, 255, 51));
    for (const char* text : {"cell1.0", "cell2.1", "Intensity, channel 0", "Intensity, channel 1", " 255 "})
        EXPECT_THAT(pdf_text(pdf), HasSubstr(text));
}

TEST_F(Figures, ChosenRoisKeepTheirNumbersAndTheBackgroundHasNoTrace) {
    set_rois(5);
    const auto owners = [&] {
        std::vector<std::size_t> rois;
        for (const Figure::Owner& owner : figure().owners) rois.push_back(owner.roi.value());
        return rois;
    };
    settings().process.background = "cell2";
    EXPECT_THAT(owners(), ::testing::ElementsAre(0, 2, 3, 4));
    settings() = with_options(settings(), {{"figure-rois", "4-5,1"}});
    EXPECT_THAT(owners(), ::testing::ElementsAre(0, 3, 4));
    EXPECT_EQ(figure().set.traces[1].values, traces().traces[3].values);
    check_figure_rois(settings());
    settings().rois.pop_back();
    EXPECT_TRUE(fails_with([&] { check_figure_rois(settings()); }, "names ROI 5, and there are only 4"));
    for (const char* text : {"0", "3-2", "1,,2", "a", "1-99999"})
        EXPECT_TRUE(fails_with(
            [&] {
                with_options({}, {{"figure-rois", text}});
            },
            "such as 1,4,7-9"))
            << text;
}

}  // namespace
}  // namespace ringscope::test
