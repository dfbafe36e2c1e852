#include <gtest/gtest.h>

#include <random>

#include "core/settings/limits.h"
#include "core/settings/presets.h"
#include "core/settings/settings_json.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ringscope::test {
namespace {

/// Nothing at its default, but for the offset, which excludes the dark frame.
Settings unusual_settings() {
    using Kind = ReferenceSettings::Kind;
    return {{"/données/run 1.tif", Size{640, 480}, PixelFormat{PixelType::mono16, 12}, 29.97, 0.5, -3, 1, 2,
             3, 5'000'000'000, 0.1, 1e-7},
            {Rect{1, 2, 30, 40},
             "/d.tif",
             {},
             "/f.tif",
             2,
             3,
             Operation::speckle_time,
             ReferenceSettings{.kind = Kind::frames, .first_frame = 4, .last_frame = 9},
             12},
            {RangeMode::fixed,
             {-0.25, 1.0 / 3},
             0.45,
             "fire",
             ThresholdMode::otsu,
             {},
             Range{-1, 1},
             true,
             true,
             true},
            {"Intel", Strategy::zero_copy, Strategy::gl, CropCopy::pack, KernelForm::separate},
            {{"=A1 \"µ\"", RoiShape::polygon, {{{0.1, 0.2}, {5, 0}, {5, 7.5}}}},
             {"b", RoiShape::oval, {{{1, 1}, {4, 4}}}}}};
}

TEST(Options, ParseAsTheCommandLineDescribes) {
    Settings expected = unusual_settings();
    expected.rois.clear();
    const OptionValues typed{{"source", "/données/run 1.tif"},
                             {"size", "640x480"},
                             {"format", "mono12"},
                             {"fps", "29.97"},
                             {"exposure", ".5"},
                             {"gain", "-3"},
                             {"channel", "1"},
                             {"position", "2"},
                             {"plane", "3"},
                             {"frames", "5000000000"},
                             {"pixel-size", "0.1"},
                             {"frame-interval", "1e-7"},
                             {"crop", "1, 2, 30, 40"},
                             {"dark", "/d.tif"},
                             {"flat", "/f.tif"},
                             {"bin", "2"},
                             {"average", "3"},
                             {"op", "speckle-time"},
                             {"reference", "frames:4-9"},
                             {"window", "12"},
                             {"range", "-0.25:0.3333333333333333"},
                             {"gamma", "0.45"},
                             {"lut", "fire"},
                             {"threshold", "otsu"},
                             {"histogram-range", "-1:1"},
                             {"zoom-histogram", "true"},
                             {"mark-saturated", "true"},
                             {"side-by-side", "true"},
                             {"device", "Intel"},
                             {"upload", "zero-copy"},
                             {"output", "gl"},
                             {"crop-copy", "pack"},
                             {"kernels", "separate"}};
    EXPECT_EQ(with_options({}, typed), expected);
    EXPECT_EQ(with_options(expected, options_of({})), Settings{});
}

TEST(Options, EveryReferencePrintsAsItWasTyped) {
    for (const char* text : {"previous", "lag:7", "mean:1", "first:4096", "frames:0-0", "rest: day 2.tif"}) {
        EXPECT_EQ(text_of(with_options({}, {{"reference", text}}).process.reference.value()), text);
    }
}

TEST(Options, NonsenseIsAUsageErrorThatNamesTheOption) {
    const OptionValues nonsense{{"size", "0x10"},
                                {"size", "100000x100000"},
                                {"size", "640"},
                                {"size", "-2x-2"},
                                {"format", "mono9"},
                                {"fps", "-1"},
                                {"fps", "nan"},
                                {"exposure", "0"},
                                {"gain", "inf"},
                                {"channel", "-1"},
                                {"position", "1.5"},
                                {"plane", "-1"},
                                {"frames", "0"},
                                {"frames", "99999999999999999999"},
                                {"pixel-size", "0,5"},
                                {"frame-interval", "0"},
                                {"crop", "1,2,3"},
                                {"crop", "1,2,3,4,5"},
                                {"crop", "-1,0,4,4"},
                                {"crop", "0,0,0,4"},
                                {"offset", "1e300"},
                                {"bin", "0"},
                                {"bin", "2x2"},
                                {"average", "4097"},
                                {"op", "blur"},
                                {"reference", "lag:0"},
                                {"reference", "mean"},
                                {"reference", "first:4097"},
                                {"reference", "frames:9-3"},
                                {"reference", "frames:-1-3"},
                                {"window", "8"},
                                {"window", "1"},
                                {"window", "65"},
                                {"range", "9:1"},
                                {"range", "1"},
                                {"gamma", "0"},
                                {"threshold", "5:4"},
                                {"histogram-range", "3:3"},
                                {"upload", "gl"},
                                {"kernels", "Fused"}};
    for (const OptionValue& value : nonsense) {
        const auto parse = [&] { with_options({.process = {.operation = Operation::speckle}}, {value}); };
        EXPECT_THROW(parse(), UsageError) << value.name << ' ' << value.text;
        EXPECT_TRUE(fails_with(parse, "--" + value.name + " "));
    }
    EXPECT_THROW(with_options({}, {{"dark", "d.tif"}, {"offset", "100"}}), UsageError);
    EXPECT_TRUE(
        fails_with([] { check_settings({.rois = std::vector<Roi>(max_rois + 1)}); }, "limit is 4096"));
}

TEST(Options, LaterOnesDropWhatTheyMakeObsolete) {
    const Settings before = with_options({}, {{"op", "speckle-time"}, {"window", "50"}, {"offset", "100"}});
    const Settings after = with_options(before, {{"op", "flow"}, {"dark", "d.tif"}});
    EXPECT_EQ(after.process, (ProcessSettings{.dark_file = "d.tif", .operation = Operation::flow}));
}

TEST(Options, AnotherSourceDropsWhatBelongedToTheOldOne) {
    const Settings old = unusual_settings();
    const Settings moved = with_source(old, {.location = "camera:0"});
    EXPECT_EQ(moved.process,
              (ProcessSettings{.bin = 2, .average = 3, .operation = Operation::speckle_time, .window = 12}));
    EXPECT_EQ(moved.display.range_mode, RangeMode::automatic);
    EXPECT_TRUE(moved.rois.empty());
    EXPECT_EQ(with_source(old, {.location = old.source.location, .channel = 0}).process, old.process);
}

TEST(SettingsJson, ReadsBackExactly) {
    for (const Settings& settings : {Settings{}, unusual_settings()}) {
        EXPECT_EQ(settings_from_json(settings_to_json(settings)), settings);
    }
}

TEST(SettingsJson, DamageIsAnErrorOrValidSettingsAndNeverACrash) {
    const std::string good = settings_to_json(unusual_settings());
    const std::string_view replacements = "{}[]\",:-0159en \xff";
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 1000; ++round) {
        std::string json = good;
        json[random() % json.size()] = replacements[random() % replacements.size()];
        try {
            const Settings read = settings_from_json(json);
            EXPECT_EQ(settings_from_json(settings_to_json(read)), read);
        } catch (const Error&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 500);
}

TEST(SettingsJson, ANewerVersionIsRefusedAndLeftUntouched) {
    const TempDir folder;
    const std::string newer = R"({"format_version": 4, "settings": []})";
    write_file(folder / "s.json", newer);
    EXPECT_TRUE(fails_with([&] { load_settings(folder / "s.json"); }, "format version 4"));
    EXPECT_TRUE(fails_with([&] { save_settings(folder / "s.json", {}); }, "is left as it is"));
    EXPECT_EQ(read_file(folder / "s.json"), newer);
}

TEST(Presets, AReadyOneChangesTheSceneOnlyOfTheDemoAndKeepsTheRig) {
    const Preset flow = load_preset("blood-flow");
    EXPECT_EQ(with_preset({}, flow).source.location, "demo:speckle");
    const Settings rig = unusual_settings();
    const Settings applied = with_preset(rig, flow);
    EXPECT_EQ(applied.source, rig.source);
    EXPECT_EQ(applied.rois, rig.rois);
    EXPECT_EQ(applied.process,
              (ProcessSettings{rig.process.crop, "/d.tif", {}, "/f.tif", 2, 10, Operation::flow}));
    for (const Preset& preset : ready_presets()) {
        EXPECT_EQ(with_preset(with_preset({}, flow), preset), with_preset({}, preset)) << preset.name;
    }
}

TEST(Presets, TheUsersOwnCarriesTheScienceAndNotTheMachine) {
    const TempDir folder;
    Settings expected = unusual_settings();
    save_preset(folder / "new/mine.json", expected);
    expected.source = {};
    expected.transfer = {};
    EXPECT_EQ(with_preset({}, load_preset(folder / "new/mine.json")), expected);
}

TEST(Presets, ReadAsEditorsSaveThemWithFilesBesideThem) {
    const TempDir folder;
    write_file(
        folder / "p.json",
        "\xEF\xBB\xBF\r\n// rig 2\r\n{\r\n\t\"format_version\": 1,\r\n\r\n"
        R"("options": {"bin": 2.0, "gamma": "0.5", "dark": "dark.tif", "lut": "fire", "reference": "mean:5"}})");
    const Settings settings = with_preset({}, load_preset(folder / "p.json"));
    EXPECT_EQ(settings, with_options({}, {{"bin", "2"},
                                          {"gamma", "0.5"},
                                          {"dark", folder / "dark.tif"},
                                          {"lut", "fire"},
                                          {"reference", "mean:5"}}));
}

TEST(Presets, ABadOneGetsAMessageThatNamesTheCause) {
    const TempDir folder;
    const auto loading = [&](const std::string& json) {
        write_file(folder / "p.json", json);
        return [&] { load_preset(folder / "p.json"); };
    };
    const std::string start = R"({"format_version": 1, "options": )";
    EXPECT_TRUE(fails_with(loading(""), "not the expected JSON"));
    EXPECT_TRUE(fails_with(loading(start + "{\n\"gamma\": 0,5}}"), "line 2"));
    EXPECT_TRUE(fails_with(loading(R"({"format_version": 1, "op": "dff"})"), "must have the form"));
    EXPECT_TRUE(fails_with(loading(start + R"({"gama": 2}})"), "no option named \"gama\""));
    EXPECT_TRUE(fails_with(loading(start + R"({"bin": 0}})"), "--bin 0: expected 1 to 64"));
    EXPECT_TRUE(fails_with(
        loading(start + R"({"crop": )" + std::string(50'000, '[') + std::string(50'000, ']') + "}}"),
        "in quotes"));
    EXPECT_THROW(loading(start + R"({}, "rois": [{"name": "a", "shape": "oval", "outlines": []}]})")(),
                 Error);
    std::filesystem::resize_file(folder / "p.json", max_settings_bytes + 1);
    EXPECT_TRUE(fails_with([&] { load_preset(folder / "p.json"); }, "the limit is"));
}

}  // namespace
}  // namespace ringscope::test
