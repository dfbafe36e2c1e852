#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "core/settings/presets.h"
#include "core/settings/rois_following.h"
#include "core/settings/same_traces.h"
#include "core/settings/settings_json.h"
#include "tests/support/files.h"
#include "tests/support/released.h"

namespace ringscope::test {
namespace {

Settings with_every_trace_option() {
    Settings settings;
    settings.rois = {{"cell", RoiShape::oval, {{{0, 0}, {4, 4}}}},
                     {"dark", RoiShape::oval, {{{8, 8}, {12, 12}}}}};
    return with_options(settings, {{"op", "dff"},
                                   {"background", "dark"},
                                   {"skip-repeats", "true"},
                                   {"neuropil", "0.7"},
                                   {"baseline", "centred:12.5:600"},
                                   {"event-threshold", "0.25"}});
}

int format_version_of(const Settings& settings) {
    return nlohmann::json::parse(settings_to_json(settings))["format_version"];
}

TEST(TraceSettings, AreSavedAsVersion3AndOnlyWhileSet) {
    const Settings settings = with_every_trace_option();
    EXPECT_EQ(settings_from_json(settings_to_json(settings)), settings);
    EXPECT_EQ(format_version_of({}), 1);
    EXPECT_EQ(format_version_of(with_options({}, {{"filter", "median:3"}})), 2);
    EXPECT_EQ(format_version_of(with_options({}, {{"filter", "median:3"}, {"skip-repeats", "true"}})), 3);
}

TEST(TraceSettings, TheLastReleasesVersion2OpensWholeAndIsSavedAsItWas) {
    const auto path = released_files("0.1.0-settings-2") / "settings.json";
    const Settings settings = load_settings(path);
    EXPECT_EQ(text_of(settings.process.filter.value()), "gaussian:1.5");
    EXPECT_EQ(nlohmann::json::parse(settings_to_json(settings)), nlohmann::json::parse(read_file(path)));
}

TEST(TraceSettings, AReadyPresetResetsThemAndLeavesWhatBelongsToTheRig) {
    const Settings calcium = with_preset(with_every_trace_option(), load_preset("calcium"));
    EXPECT_EQ(calcium.traces, TraceSettings{});
    EXPECT_EQ(calcium.process.background, "dark");
    EXPECT_TRUE(calcium.process.skip_repeats);
    EXPECT_EQ(with_preset(with_preset({}, load_preset("neurons")), load_preset("calcium")),
              with_preset({}, load_preset("calcium")));
}

TEST(TraceSettings, AnOwnPresetBringsThemOrTurnsThemOff) {
    const TempDir folder;
    save_preset(folder / "all.json", with_every_trace_option());
    save_preset(folder / "plain.json", {});
    EXPECT_EQ(with_preset({}, load_preset(folder / "all.json")), with_every_trace_option());
    const Settings plain = with_preset(with_every_trace_option(), load_preset(folder / "plain.json"));
    EXPECT_EQ(plain.traces, TraceSettings{});
    EXPECT_EQ(plain.process, ProcessSettings{});
}

TEST(TraceSettings, TheBackgroundFollowsItsRoi) {
    const Settings before = with_every_trace_option();
    const auto edited = [&](const auto& change) {
        Settings settings = before;
        change(settings.rois);
        return with_rois_following(before, settings);
    };
    const Settings renamed = edited([](auto& rois) { rois[1].name = "glass"; });
    EXPECT_EQ(renamed.process.background, "glass");
    EXPECT_TRUE(have_same_traces(before, renamed));
    const Settings moved = edited([](auto& rois) { rois[1].outlines[0][0].x = 7; });
    EXPECT_EQ(moved.process.background, "dark");
    EXPECT_FALSE(have_same_results(before, moved));
    EXPECT_TRUE(have_same_results(before, edited([](auto& rois) { rois[0].outlines[0][0].x = 1; })));
    EXPECT_EQ(edited([](auto& rois) { rois.pop_back(); }).process.background, "");
    EXPECT_EQ(with_source(before, {.location = "other.tif"}).process.background, "");
}

}  // namespace
}  // namespace ringscope::test
