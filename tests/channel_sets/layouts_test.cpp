// The ways of delivering channels from files, their options, and what is refused.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "app/command_line.h"
#include "core/files/tiff_writer.h"
#include "core/settings/channel_layout.h"
#include "core/settings/settings_json.h"
#include "core/sources/open_source.h"
#include "core/sources/read_image.h"
#include "tests/cli/program.h"
#include "tests/support/errors.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

using Words = std::vector<std::string>;

constexpr Size layout_channel_size{9, 5};
constexpr int layout_sets = 6;

int layout_value(int x, int y, std::int64_t set, int channel) {
    return 200 + 7 * x + 31 * y + static_cast<int>(set) * (5 + 40 * channel) + 900 * channel;
}

Words joined(Words first, const Words& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// The same two channels as a file's, as a pair, as halves and in turn. Each is a folder of images.
class Layouts : public ::testing::Test {
public:
    Layouts() {
        const auto [width, height] = layout_channel_size;
        for (int set = 0; set < layout_sets; ++set) {
            for (int channel = 0; channel < 2; ++channel) {
                const auto value = [=](int x, int y) { return layout_value(x, y, set, channel); };
                write(fmt::format("listed/a_t{}_ch{}.tif", set, channel), layout_channel_size, value);
                write(fmt::format("only{}/{}.tif", channel, set), layout_channel_size, value);
                write(fmt::format("turns/{}.tif", 2 * set + channel), layout_channel_size, value);
            }
            write(fmt::format("wide/{}.tif", set), {2 * width, height},
                  [=, w = width](int x, int y) { return layout_value(x % w, y, set, x / w); });
            write(fmt::format("tall/{}.tif", set), {width, 2 * height},
                  [=, h = height](int x, int y) { return layout_value(x, y % h, set, y / h); });
        }
    }

protected:
    void write(const std::string& name, Size size, const std::function<int(int, int)>& value) const {
        Image image(FrameFormat{size, PixelFormat::full(PixelType::mono16)});
        for (int i = 0; i < size.width * size.height; ++i)
            image.samples<std::uint16_t>()[i] =
                static_cast<std::uint16_t>(value(i % size.width, i / size.width));
        create_directories((folder / name).parent_path());
        save_tiff(folder / name, image.view());
    }

    std::string at(const std::string& name) const { return folder / name; }

    /// Each with a tenth of a second from one set to the next.
    std::vector<Words> ways() const {
        return {{at("listed"), "--channels", "0,1", "--frame-interval", "0.1"},
                {at("only0"), "--pair", at("only1"), "--frame-interval", "0.1"},
                {at("wide"), "--channels", "split:left-right", "--frame-interval", "0.1"},
                {at("tall"), "--channels", "split:top-bottom", "--frame-interval", "0.1"},
                {at("turns"), "--channels", "interleaved:2", "--frame-interval", "0.05"}};
    }

    static Settings settings_of(const Words& words, const Settings& remembered = {}) {
        std::vector<const char*> arguments{"ringscope"};
        for (const std::string& word : words) arguments.push_back(word.c_str());
        return parse_command_line(static_cast<int>(arguments.size()), arguments.data())
            .options.over(remembered);
    }
    static std::unique_ptr<Source> open(const Words& words) {
        return open_source(settings_of(joined({"process"}, words)).source);
    }
    static std::string notices_of(const Words& words) {
        std::string all;
        for (const std::string& notice : open(words)->take_notices()) all += notice + '\n';
        return all;
    }
    static std::string layout_in(const Settings& settings) {
        return option_named("channels").print(settings);
    }

    static void expect_set(Source& source, std::int64_t number) {
        const StampedImage set = read_image(source).value();
        EXPECT_EQ(set.stamp.number, number);
        EXPECT_NEAR(set.stamp.time.value().count(), 0.1 * static_cast<double>(number), 1e-12);
        for (int channel = 0; channel < 2; ++channel) {
            const Rect area = source.info().channel_areas.at(channel);
            ASSERT_EQ(area.size(), layout_channel_size);
            for (int i = 0; i < area.width * area.height; ++i) {
                const int x = i % area.width;
                const int y = i / area.width;
                ASSERT_EQ(set.image.view().grey((area.y + y) * set.image.format.size.width + area.x + x),
                          layout_value(x, y, number, channel));
            }
        }
    }

    ProgramOutcome run(const Words& words) const {
        use_test_cache();
        return Program(folder.path(), words).wait();
    }

    TempDir folder;
};

TEST_F(Layouts, EveryWayGivesTheSameFramesNumbersAndTimes) {
    for (const Words& way : ways()) {
        SCOPED_TRACE(way[2]);
        const auto source = open(way);
        EXPECT_EQ(source->info().frames, layout_sets);
        EXPECT_EQ(source->info().fps, 10);
        for (int set = 0; set < layout_sets; ++set) expect_set(*source, set);
        EXPECT_FALSE(read_image(*source));
        source->seek(3);
        expect_set(*source, 3);
        EXPECT_EQ(source->take_notices(), Words());

        const auto limited = open(joined(way, {"--frames", "2"}));
        EXPECT_EQ(limited->info().frames, 2);
        for (int set = 0; set < 2; ++set) expect_set(*limited, set);
        EXPECT_FALSE(read_image(*limited));
    }
}

TEST_F(Layouts, EveryWayAndItsRecordingGiveTheSameResults) {
    const Words outputs{"--stats",  "stats.csv", "--out",    "out.tif", "--overwrite",
                        "--upload", "copy",      "--output", "copy"};
    std::optional<std::pair<std::string, std::string>> first;
    const auto expect_same = [&](const Words& words) {
        const ProgramOutcome outcome = run(joined(joined({"process"}, words), outputs));
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        const std::pair files(read_file(folder / "stats.csv"), read_file(folder / "out.tif"));
        if (!first) first = files;
        EXPECT_EQ(files.first, first->first);
        EXPECT_TRUE(files.second == first->second);
    };
    for (const Words& way : ways()) {
        SCOPED_TRACE(way[2]);
        expect_same(joined(way, {"--combine", "ratio", "--swap-channels", "1", "--record", "run.tif"}));
        expect_same({"run.tif", "--as-recorded"});
    }
    EXPECT_FLOAT_EQ(static_cast<float>(csv_numbers(folder / "stats.csv", "max").at(0)), 1100.0F / 200);
}

TEST_F(Layouts, InfoDescribesOneChannelAndARecordingsLayout) {
    const auto info = [&](const Words& words) {
        return nlohmann::json::parse(run(joined({"info", "--json"}, words)).out);
    };
    for (const Words& way : {ways()[1], ways()[2], ways()[4]}) {
        const nlohmann::json facts = info(way);
        EXPECT_EQ((Size{facts["width"], facts["height"]}), layout_channel_size);
        EXPECT_EQ(facts["channels"], 2);
        EXPECT_EQ(facts["frames"], layout_sets);
    }
    ASSERT_EQ(run({"process", "listed", "--channels", "0,1", "--record", "run.tif", "--upload", "copy",
                   "--output", "copy"})
                  .status,
              0);
    const nlohmann::json facts = info({"run.tif"});
    EXPECT_EQ(facts["channel_layout"], "interleaved:2");
    EXPECT_EQ(facts["frames"], layout_sets);
    EXPECT_EQ(layout_in(settings_of({at("run.tif")})), "interleaved:2");
    EXPECT_EQ(layout_in(settings_of({"process", at("run.tif")})), "");
}

TEST_F(Layouts, ChannelsThatDoNotFitAreRefused) {
    const auto refused = [&](const Words& words, std::string_view cause) {
        return fails_with([&] { open(words); }, cause);
    };
    EXPECT_TRUE(refused({at("only0"), "--pair", at("wide")}, "same size, but only0 is 9x5 and wide is 18x5"));
    save_tiff(folder / "bytes.tif", Image(FrameFormat{layout_channel_size, {}}).view());
    EXPECT_TRUE(refused({at("only0"), "--pair", at("bytes.tif")}, "only0 is mono16 and bytes.tif is mono8"));
    EXPECT_TRUE(refused({at("only0"), "--pair", at("absent.tif")}, "absent.tif"));
    EXPECT_TRUE(refused({"demo", "--size", "9x5", "--pair", at("only0")},
                        "is live. For a second camera, use --also"));
    EXPECT_TRUE(refused({at("tall"), "--channels", "split:left-right"}, "its width of 9 pixels is odd"));
    EXPECT_TRUE(refused({at("wide"), "--channels", "split:top-bottom"}, "its height of 5 pixels is odd"));
    EXPECT_TRUE(
        refused({at("listed"), "--channels", "0,2"}, "no channel 2: this source has channels 0 to 1"));
    EXPECT_TRUE(refused({at("only0"), "--channels", "0,1"}, "no channel 1: this source has only channel 0"));
    EXPECT_TRUE(refused({at("bytes.tif"), "--channels", "interleaved:2"}, "no complete set of 2 frames"));
    EXPECT_TRUE(refused({at("only0"), "--pair", at("bytes.tif"), "--out", at("bytes.tif"), "--overwrite"},
                        "belongs to an input"));
}

TEST_F(Layouts, UnequalLengthsAreTold) {
    const Words pair{at("turns"), "--pair", at("only1")};
    EXPECT_EQ(notices_of(pair),
              "The channels differ in length: turns has 12 frames and only1 has 6. The first 6 of each are "
              "used.\n");
    EXPECT_EQ(open(pair)->info().frames, 6);
    EXPECT_EQ(notices_of({at("only0"), "--channels", "interleaved:4"}),
              "The frames end in an incomplete set, which is dropped. Complete sets: 1.\n");
}

TEST_F(Layouts, NonsenseAndContradictionsAreWrongUsage) {
    for (const char* layout : {"0", "0,0", "0,-1", "0,1,", "0,1,2,3,4", "interleaved", "interleaved:1",
                               "interleaved:5", "split", "a,b"})
        EXPECT_THROW(settings_of({"demo", "--channels", layout}), UsageError) << layout;
    EXPECT_THROW(settings_of({"demo", "--channels", "0,1", "--channel", "0"}), UsageError);
    EXPECT_THROW(settings_of({"demo", "--channels", "interleaved:2", "--pair", "demo"}), UsageError);
    EXPECT_THROW(settings_of({"demo", "--channels", "interleaved:2", "--swap-channels", "2"}), UsageError);
    EXPECT_THROW(settings_of({"process", "demo", "--swap-channels", "1"}), UsageError);
}

TEST_F(Layouts, TheWindowOpensMergedUnlessAChannelOrASaveOptionIsTyped) {
    const Settings merged = settings_of({at("listed"), "--combine", "ratio"});
    EXPECT_EQ(layout_in(merged), "0,1");
    const Settings one = settings_of({at("listed"), "--channel", "1"}, merged);
    EXPECT_EQ(layout_in(one), "");
    EXPECT_EQ(one.process.combination, Combination::merge);
    EXPECT_EQ(layout_in(settings_of({at("listed")}, one)), "0,1");
    EXPECT_EQ(layout_in(settings_of({at("listed"), "--stats", at("s.csv")}, merged)), "");
    EXPECT_EQ(layout_in(settings_of({"process", at("listed")})), "");
    EXPECT_EQ(layout_in(settings_of({at("only0")}, merged)), "");
    EXPECT_EQ(layout_in(settings_of({at("listed"), "--pair", at("only1")}, merged)), "");
    EXPECT_EQ(layout_in(settings_of({"demo:ratio"})), "split:left-right");

    save_beside_source(one);
    EXPECT_EQ(settings_of({at("listed")}).source, one.source);
}

TEST_F(Layouts, PresetsAndSavedSettingsKeepTheChannels) {
    EXPECT_EQ(layout_in(settings_of({"process", "demo", "--preset", "ratio"})), "split:left-right");
    EXPECT_EQ(layout_in(settings_of({"process", at("turns"), "--preset", "interleaved"})), "interleaved:2");
    EXPECT_EQ(layout_in(settings_of({at("listed"), "--preset", "interleaved"})), "0,1");
    EXPECT_THROW(settings_of({"process", at("listed"), "--preset", "ratio"}), UsageError);
    EXPECT_EQ(with_preset(with_preset({}, load_preset("interleaved")), load_preset("motion")),
              with_preset({}, load_preset("motion")));

    save_preset(folder / "mine.json", settings_of(ways()[2]));
    EXPECT_EQ(layout_in(settings_of({"demo", "--preset", at("mine.json")})), "split:left-right");
    const Settings pair = settings_of(joined(ways()[1], {"--swap-channels", "1"}));
    EXPECT_EQ(settings_from_json(settings_to_json(pair)), pair);
    save_beside_source(pair);
    const Settings again = settings_of({"process", at("only0"), "--as-recorded"});
    EXPECT_TRUE(equivalent(folder / "only1", again.source.pair));
    EXPECT_EQ(again.process.channel_swap, 1);
}

}  // namespace
}  // namespace ringscope::test
