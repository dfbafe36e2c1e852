// `--as-recorded` on the real pipeline, and the files of the released version in tests/released.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "app/command_line.h"
#include "core/experiment/saving.h"
#include "core/files/tiff_writer.h"
#include "core/replay/as_recorded.h"
#include "core/settings/presets.h"
#include "core/settings/rois_following.h"
#include "core/settings/settings_json.h"
#include "core/sources/open_source.h"
#include "gpu/open_pipeline.h"
#include "tests/cli/program.h"
#include "tests/support/eventually.h"
#include "tests/support/released.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

/// The demo as a camera that sends a frame when it is allowed to.
class SteppedCamera final : public Source {
public:
    explicit SteppedCamera(const std::atomic<int>& allowed)
        : demo_(open_source({.size = Size{48, 32}, .fps = 0})), info_(demo_->info()), allowed_(allowed) {
        info_.live = true;
        info_.seekable = false;
    }
    const SourceInfo& info() const override { return info_; }
    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override {
        if (sent_ == allowed_) return NoFrame{.retry_in = std::chrono::milliseconds(1)};
        ++sent_;
        return demo_->read(slots, stop);
    }

private:
    std::unique_ptr<Source> demo_;
    SourceInfo info_;
    const std::atomic<int>& allowed_;
    int sent_ = 0;
};

Roi roi_at(const std::string& name, double x) {
    return {name, RoiShape::oval, {{{x, 4}, {x + 12, 20}}}};
}

class OpenAsRecorded : public ::testing::Test {
protected:
    ProgramOutcome run(const std::string& line) {
        std::istringstream text(line + " --upload copy --output copy --device 0");
        return Program(folder.path(), {std::istream_iterator<std::string>(text), {}}).wait();
    }

    /// Returns the warnings.
    std::string succeed(const std::string& line) {
        const ProgramOutcome outcome = run(line);
        EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.err;
        return outcome.err;
    }

    void expect_failure(const std::string& line, int status, const std::string& cause) {
        const ProgramOutcome outcome = run(line);
        EXPECT_EQ(outcome.status, status) << line;
        EXPECT_NE(outcome.err.find(cause), std::string::npos) << line << '\n' << outcome.err;
    }

    /// To the folder `old`.
    void copy_released_files() const { copy(released_files("0.1.0"), folder / "old"); }
    nlohmann::json json_in(const char* file) const { return nlohmann::json::parse(read_file(folder / file)); }

    TempDir folder;
};

TEST_F(OpenAsRecorded, ANewRecordingLeavesOtherFilesAloneAndInheritsNoSavedSettings) {
    const std::string demo = "process demo --size 48x32 --fps 0 --frames 2 ";
    succeed(demo + "--record d.tif --out d.reference.tif");
    succeed("process d.tif --op diff --save-settings");
    succeed(demo + "--op subtract --reference d.reference.tif --record d.tif --overwrite");
    EXPECT_TRUE(exists(folder / "d.reference.tif"));
    EXPECT_TRUE(exists(folder / "d.tif.ringscope.json.old"));
    succeed("process d.tif --as-recorded --stats s.csv");
    EXPECT_EQ(json_in("s.csv.meta.json")["applied"]["op"], "subtract");
}

TEST_F(OpenAsRecorded, ARecordedReplayLeavesOutTheSameFrames) {
    succeed("process demo --size 48x32 --fps 0 --frames 6 --op diff --record a.tif");
    nlohmann::json run = json_in("a.json");
    run["unprocessed_frames"] = R"([{"first": 4, "last": 4}])"_json;
    write_file(folder / "a.json", run.dump());
    succeed("process a.tif --as-recorded --record b.tif --stats 1.csv");
    succeed("process b.tif --as-recorded --stats 2.csv");
    EXPECT_EQ(csv_column(folder / "1.csv", "frame").size(), 5U);
    EXPECT_EQ(read_file(folder / "2.csv"), read_file(folder / "1.csv"));
}

TEST_F(OpenAsRecorded, ALiveRunWithChangesReplaysToTheSameTracesFromAMovedFolder) {
    use_test_cache();
    const auto rig = folder / "rig";
    const auto day = folder / "day";
    for (const auto& path : {rig, day}) create_directory(path);
    const auto save_ramp = [&](const char* name, int lowest) {
        Image image(FrameFormat{{48, 32}, {PixelType::mono16, 16}});
        int pixel = 0;
        for (std::uint16_t& value : image.samples<std::uint16_t>())
            value = static_cast<std::uint16_t>(lowest + pixel++ % 17);
        save_tiff(rig / name, image.view());
        return (rig / name).string();
    };

    std::atomic<int> allowed = 0;
    Stream stream(
        {.make_pipeline = [] { return gpu::open_pipeline(); },
         .open = [&](const SourceSettings& where, const std::stop_token& stop) -> std::unique_ptr<Source> {
             if (where.location == "camera") return std::make_unique<SteppedCamera>(allowed);
             return open_source(where, stop);
         },
         .frame_ready = [] {}});
    Settings settings{.rois = {roi_at("a", 2), roi_at("b", 16)}};
    const auto play = [&](int frames) {
        std::promise<void> served;
        stream.request([&](Processor&) { served.set_value(); });
        served.get_future().wait();
        for (int i = 0; i < frames; ++i) {
            ++allowed;
            ASSERT_TRUE(eventually([&] { return stream.status().frames_processed == allowed; }));
        }
    };
    const auto change_and_play = [&](const OptionValues& values, int frames) {
        settings = with_rois_following(settings, with_options(settings, values));
        stream.apply(settings);
        play(frames);
    };
    // The default baseline of a camera is complete before the recording begins.
    change_and_play({{"source", "camera"},
                     {"upload", "copy"},
                     {"output", "copy"},
                     {"device", "0"},
                     {"op", "dff"},
                     {"dark", save_ramp("dark.tif", 60)},
                     {"flat", save_ramp("flat.tif", 900)}},
                    35);
    stream.start_exports({{{"traces", day / "live.csv"}}});
    stream.start_recording({day / "run.tif"});
    play(5);
    stream.add_marker("ATP");
    settings.rois.push_back(roi_at("c", 30));
    change_and_play({}, 3);
    settings.rois[0] = roi_at("a", 8);
    change_and_play({{"lut", "fire"}}, 3);
    stream.player().restart_baseline();
    settings.rois[1].name = "soma";
    change_and_play({}, 33);
    change_and_play({{"reference", "first:2"}, {"average", "3"}, {"bin", "2"}}, 5);
    settings.rois.erase(settings.rois.begin());
    change_and_play({{"dark", save_ramp("later.tif", 20)}}, 5);
    change_and_play({{"reference", save_ramp("rest.tif", 300)}}, 3);
    change_and_play({{"op", "none"}, {"pixel-size", "1.5"}}, 3);
    stream.finish();
    remove_all(rig);
    rename(day, folder / "moved");

    EXPECT_EQ(succeed("process moved/run.tif --as-recorded --traces replay.csv"), "");
    const auto live = folder / "moved/live.csv";
    EXPECT_TRUE(read_file(live).starts_with("frame,time_s,a,soma,c,a.raw,soma.raw,c.raw\n35,"));
    for (const char* name : {"a", "soma", "c", "a.raw", "soma.raw", "c.raw"}) {
        const std::vector<std::string> cells = csv_column(live, name);
        ASSERT_EQ(cells.size(), 60U);
        EXPECT_GT(std::ranges::count_if(cells, std::not_fn(&std::string::empty)), 15) << name;
        EXPECT_EQ(csv_column(folder / "replay.csv", name), cells) << name;
    }
    EXPECT_NE(csv_column(live, "a").front(), "");
    EXPECT_EQ(csv_column(live, "c").at(4), "");
    const nlohmann::json meta = json_in("replay.csv.meta.json");
    EXPECT_EQ(meta["markers"], R"([{"frame": 4, "label": "ATP"}])"_json);
    EXPECT_EQ(meta["source"]["pixel_size_um"], 1.5);

    succeed("process moved/run.tif --as-recorded --preset motion --bin 4 --stats typed.csv");
    const nlohmann::json typed = json_in("typed.csv.meta.json");
    EXPECT_EQ(typed["applied"]["op"], "diff");
    EXPECT_EQ(typed["settings"]["rois"][0]["outlines"][0][0], R"([0.5, 1])"_json);
    for (const char* option : {"/options/op\"", "/options/bin"})
        EXPECT_EQ(typed["changes"].dump().find(option), std::string::npos) << option;
    EXPECT_NE(typed["changes"].dump().find("run.dark_0001.tif"), std::string::npos);
}

TEST_F(OpenAsRecorded, SettingsSavedBesideAFileComeBackAfterAMove) {
    copy_released_files();
    create_directory(folder / "day");
    copy(folder / "old/run.dark.tif", folder / "day/dark.tif");
    succeed("process old/run.tif --out day/plain.tif");
    expect_failure("process day/plain.tif --as-recorded", 1, "The source is neither");
    succeed(
        "process day/plain.tif --preset old/preset.json --dark day/dark.tif --flat old/run.flat.tif --lut "
        "fire "
        "--frame-interval 2 --traces chosen.csv --save-settings");
    expect_failure("process day/plain.tif --save-settings", 1, "--overwrite");
    rename(folder / "day", folder / "moved");
    succeed("process moved/plain.tif --as-recorded --traces back.csv");
    EXPECT_EQ(read_file(folder / "back.csv"), read_file(folder / "chosen.csv"));
    succeed("process moved/plain.tif --traces none.csv");
    EXPECT_TRUE(read_file(folder / "none.csv").starts_with("frame,time_s,whole\n"));
    expect_failure("process moved/plain.tif --as-recorded --stats moved/plain.tif.ringscope.json --overwrite",
                   1, "input");
}

TEST_F(OpenAsRecorded, SettingsSavedBesideARecordingOverrideOnlyWhatWasChosen) {
    copy_released_files();
    const std::string recorded = read_file(folder / "old/run.json");
    succeed("process old/run.tif --as-recorded --offset 50 --traces chosen.csv --save-settings");
    EXPECT_EQ(json_in("old/run.tif.ringscope.json")["options"], R"({"offset": 50})"_json);
    EXPECT_NE(succeed("process old/run.tif --as-recorded --traces back.csv").find("run.tif.ringscope.json"),
              std::string::npos);
    EXPECT_EQ(read_file(folder / "back.csv"), read_file(folder / "chosen.csv"));
    EXPECT_NE(read_file(folder / "back.csv"), read_file(folder / "old/traces.csv"));
    EXPECT_EQ(read_file(folder / "old/run.json"), recorded);
}

TEST_F(OpenAsRecorded, WhatCannotBeHonouredIsRefusedWithItsCause) {
    copy_released_files();
    expect_failure("process old/run.tif --as-recorded --no-as-recorded", 2, "contradict");
    expect_failure("process demo --as-recorded", 1, "The source is neither");
    expect_failure("process demo --save-settings", 2, "needs a file");
    expect_failure("process gone.tif --as-recorded", 1, "gone.tif");
    remove(folder / "old/run.dark.tif");
    expect_failure("process old/run.tif --as-recorded", 1, "run.dark.tif as the dark frame");
    succeed("process old/run.tif --as-recorded --offset 100");
    const nlohmann::json sound = json_in("old/run.json");
    for (const char* member :
         {"/changes/0/patch", "/settings", "/first_frame", "/dark/0/file", "/markers/0/frame"}) {
        nlohmann::json damaged = sound;
        damaged[nlohmann::json::json_pointer(member)] = true;
        write_file(folder / "old/run.json", damaged.dump());
        expect_failure("process old/run.tif --as-recorded", 1, "as recorded, because run.json");
    }
    remove(folder / "old/run.json");
    expect_failure("process old/run.tif --as-recorded", 1, "run.json is missing or damaged");
}

TEST_F(OpenAsRecorded, IsTheWindowsDefaultUnlessItSavesOrIsToldOtherwise) {
    copy_released_files();
    const std::string recording = folder / "old/run.tif";
    const std::string table = folder / "stats.csv";
    const auto options_for = [&](std::vector<const char*> words) {
        words.insert(words.begin(), "ringscope");
        words.push_back(recording.c_str());
        return parse_command_line(static_cast<int>(words.size()), words.data()).options;
    };
    const auto has_replay = [&](std::vector<const char*> words) {
        return options_for(std::move(words)).over({}).replay != nullptr;
    };
    EXPECT_TRUE(has_replay({}));
    EXPECT_TRUE(has_replay({"--as-recorded", "--stats", table.c_str()}));
    EXPECT_FALSE(has_replay({"--stats", table.c_str()}));
    EXPECT_FALSE(has_replay({"--channel", "0"}));
    EXPECT_FALSE(has_replay({"--no-as-recorded"}));
    EXPECT_FALSE(has_replay({"process"}));
    remove(folder / "old/run.json");
    EXPECT_FALSE(has_replay({}));
    EXPECT_NE(options_for({}).recorded_problem.find("run.json"), std::string::npos);
}

using ReleasedFiles = OpenAsRecorded;

TEST_F(ReleasedFiles, TheRecordingReplaysToItsLiveTraces) {
    copy_released_files();
    succeed("process old/run.tif --as-recorded --traces traces.csv");
    for (const char* name : {"frame", "time_s", "left", "right", "left.raw", "right.raw"}) {
        const std::vector<std::string> live = csv_column(folder / "old/traces.csv", name);
        const std::vector<std::string> replay = csv_column(folder / "traces.csv", name);
        ASSERT_EQ(live.size(), 40U);
        ASSERT_EQ(replay.size(), live.size());
        for (std::size_t row = 0; row < live.size(); ++row) {
            ASSERT_EQ(replay[row].empty(), live[row].empty()) << name << row;
            if (live[row].empty()) continue;
            const double value = std::stod(live[row]);
            EXPECT_NEAR(std::stod(replay[row]), value, 1e-5 * std::max(1.0, value)) << name << row;
        }
    }
    const auto replay = read_replay(folder / "old/run.tif").value().replay;
    EXPECT_EQ(replay->markers,
              (std::vector<Marker>{{json_in("old/run.json")["markers"][0]["frame"], {}, "1"}}));
    EXPECT_NE(replay->stages.front().display, replay->stages.back().display);
}

TEST_F(ReleasedFiles, ARecordingWhoseBaselineWasNotSavedSaysSo) {
    copy_released_files();
    EXPECT_EQ(succeed("process old/run.tif --as-recorded"), "");
    nlohmann::json run = json_in("old/run.json");
    run["replay_differs_because"] = {"the history did not begin with the recording"};
    write_file(folder / "old/run.json", run.dump());
    EXPECT_NE(succeed("process old/run.tif --as-recorded").find("did not save its baseline"),
              std::string::npos);
}

TEST_F(ReleasedFiles, TheSettingsAndThePresetAreReadWholeAndWrittenBackTheSame) {
    copy_released_files();
    save_settings(folder / "settings.json", load_settings(folder / "old/settings.json"));
    EXPECT_EQ(json_in("settings.json"), json_in("old/settings.json"));
    save_preset(folder / "preset.json", with_preset({}, load_preset(folder / "old/preset.json")));
    EXPECT_EQ(json_in("preset.json"), json_in("old/preset.json"));
    const nlohmann::json settings = json_in("old/traces.csv.meta.json")["settings"];
    EXPECT_EQ(nlohmann::json::parse(settings_to_json(settings_from_json(settings.dump()))), settings);
}

TEST_F(ReleasedFiles, TodaysMetadataStillHasEveryMemberOfVersion1) {
    copy_released_files();
    succeed(
        "process demo --size 24x16 --fps 1000 --frames 3 --preset old/preset.json --dark old/run.dark.tif "
        "--flat old/run.flat.tif --record run.tif --traces new.csv");
    for (const auto& [today, released] :
         {std::pair{"run.json", "old/run.json"}, {"new.csv.meta.json", "old/traces.csv.meta.json"}}) {
        EXPECT_EQ(json_in(today)["format_version"], 1);
        for (const auto& step : nlohmann::json::diff(json_in(released), json_in(today))) {
            const std::string path = step["path"];
            const bool is_event = path.starts_with("/changes/") || path.starts_with("/markers/");
            EXPECT_TRUE(step["op"] != "remove" || is_event) << today << path;
        }
    }
}

TEST(SettingsVersion, IsAbove1OnlyWithAnOptionThatTheFirstReleaseLacks) {
    const nlohmann::json released =
        nlohmann::json::parse(read_file(released_files("0.1.0") / "settings.json"));
    for (const OptionValue& value : options_of({})) {
        const auto written = nlohmann::json::parse(SettingsDocument{{value}}.to_json());
        EXPECT_EQ(written["format_version"] == 1, released["options"].contains(value.name)) << value.name;
    }
}

}  // namespace
}  // namespace ringscope::test
