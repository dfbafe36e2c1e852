#include <nlohmann/json.hpp>

#include "core/files/stack_files.h"
#include "core/sources/open_source.h"
#include "core/sources/read_image.h"
#include "tests/recording/rig.h"
#include "tests/support/errors.h"

namespace ringscope::test {
namespace {

nlohmann::json run_json_of(const RecorderRig& rig) {
    return nlohmann::json::parse(read_file(run_json_path(rig.path)));
}

std::string replay_notices(const std::filesystem::path& path) {
    std::string text;
    for (const std::string& notice : open_source({.location = path})->take_notices()) text += notice + '\n';
    return text;
}

Provenance differences_in(const RecorderRig& rig) {
    Provenance provenance = rig.provenance();
    provenance.settings.process.operation = provenance.recipe->operation = Operation::diff;
    return provenance;
}

/// Frames 5 to 54, two to a part.
class RecordingInParts : public ::testing::Test {
protected:
    RecordingInParts() {
        rig.deliver(5);
        rig.recorder.start({rig.path});
        rig.deliver(50);
        rig.finish();
    }
    std::optional<Seconds> time_at(std::int64_t frame) const {
        const auto source = open_source({.location = rig.path});
        source->seek(frame);
        return read_image(*source).value().stamp.time;
    }
    RecorderRig rig{{.part_bytes = 1700}};
};

TEST_F(RecordingInParts, OpensAsOneWithItsTimesDepthAndScale) {
    EXPECT_EQ(later_parts_of(rig.path).size(), 24);
    for (const auto& part : later_parts_of(rig.path)) EXPECT_LE(file_size(part), 1700);
    EXPECT_EQ(replayed_numbers(rig.path), numbers_between(5, 55));
    EXPECT_EQ(replay_notices(rig.path), "");

    const auto source = open_source({.location = rig.path});
    EXPECT_EQ(source->info().format, RecorderRig::usual_format);
    EXPECT_EQ(source->info().fps, 10);
    EXPECT_DOUBLE_EQ(source->info().pixel_size_um.value(), 0.65);
    for (const int frame : {49, 0, 33, 32, 1}) {
        source->seek(frame);
        const auto read = read_image(*source).value();
        EXPECT_EQ(read.image.bytes[0], static_cast<std::byte>(frame + 5));
        EXPECT_EQ(read.stamp.time, Seconds((frame + 5) / 10.0 - 0.5));
    }
}

TEST_F(RecordingInParts, OpensThroughALinkAndAPartAlone) {
    const TempDir elsewhere;
    create_symlink(rig.path, elsewhere / "link.tif");
    EXPECT_EQ(replayed_numbers(elsewhere / "link.tif"), numbers_between(5, 55));
    EXPECT_EQ(replayed_numbers(part_path(rig.path, 1)), numbers_between(7, 9));
}

TEST_F(RecordingInParts, MissingAndDamagedPartsAreNamedAndShiftNoTime) {
    remove(part_path(rig.path, 1));
    resize_file(part_path(rig.path, 2), 300);
    remove(part_path(rig.path, 24));
    for (const char* name : {"run_0001.tif", "run_0002.tif", "run_0024.tif"})
        EXPECT_TRUE(has_text(replay_notices(rig.path), name));
    EXPECT_EQ(replayed_numbers(rig.path).at(2), 11);
    EXPECT_EQ(time_at(2), Seconds(1.1 - 0.5));
}

TEST_F(RecordingInParts, ARowCutShortGivesNoTime) {
    const auto table = frames_table_path(rig.path);
    resize_file(table, file_size(table) - 6);
    EXPECT_TRUE(time_at(48));
    EXPECT_FALSE(time_at(49));
    EXPECT_TRUE(has_text(replay_notices(rig.path), "have no time"));
}

TEST_F(RecordingInParts, ATableSavedByASpreadsheetReadsTheSameOrIsNamed) {
    const auto table = frames_table_path(rig.path);
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : read_file(table)) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    write_file(table, saved + "\r\n");
    EXPECT_EQ(replay_notices(rig.path), "");
    EXPECT_EQ(time_at(49), Seconds(5.4 - 0.5));

    std::replace(saved.begin(), saved.end(), ',', ';');
    write_file(table, saved);
    EXPECT_TRUE(has_text(replay_notices(rig.path), "run.frames.csv is missing or damaged"));
}

TEST_F(RecordingInParts, OpensWithoutItsSideFiles) {
    remove(frames_table_path(rig.path));
    write_file(run_json_path(rig.path), "{");
    EXPECT_EQ(replayed_numbers(rig.path), numbers_between(5, 55));
    EXPECT_TRUE(has_text(replay_notices(rig.path), "run.json is missing or damaged"));
    EXPECT_EQ(time_at(10), Seconds(1));
}

TEST_F(RecordingInParts, ANewerFormatIsRefused) {
    write_file(run_json_path(rig.path), R"({"format_version": 2})");
    EXPECT_TRUE(fails_with([&] { open_source({.location = rig.path}); }, "newer Ringscope"));
}

TEST(RunJson, HoldsSettingsChangesMarkersAndEachDarkByFrame) {
    RecorderRig rig;
    const auto dark = [](int number) {
        auto image = std::make_shared<Image>(RecorderRig::usual_format);
        paint_recorded_frame(image->bytes, number);
        return image;
    };
    Provenance provenance = rig.provenance();
    provenance.settings.source.location = "rtsp://lab:secret@camera.invalid/live";
    provenance.recipe->dark = dark(100);
    rig.recorder.start({rig.path});
    rig.deliver(3);
    ASSERT_TRUE(eventually([&] { return rig.recorder.status().recorded == 3; }));
    rig.recorder.note_settings(0, provenance);  // Processing lags.
    provenance.settings.process.bin = 2;
    rig.recorder.note_settings(2, provenance);
    provenance.recipe->dark = dark(200);
    rig.recorder.note_settings(3, provenance);
    rig.recorder.add_marker({2, Seconds(0.2), "ATP \"100 µM\""});
    EXPECT_TRUE(eventually([&] { return !run_json_of(rig)["markers"].empty(); })) << "saved before the end";
    EXPECT_EQ(run_json_of(rig)["finished"], false);
    rig.deliver(1);
    rig.finish();

    const nlohmann::json run = run_json_of(rig);
    EXPECT_EQ(run["format_version"], 1);
    EXPECT_EQ(run["source"]["name"], "Test camera");
    EXPECT_EQ(run["source"]["pixel_size_um"], 0.65);
    EXPECT_EQ(run["source"]["location"], "rtsp://camera.invalid/live");
    EXPECT_FALSE(has_text(run.dump(), "secret"));
    EXPECT_EQ(run["frames"]["recorded"], 4);
    EXPECT_EQ(run["markers"].dump(), R"([{"frame":2,"label":"ATP \"100 µM\"","time_s":0.2}])");
    ASSERT_EQ(run["changes"].size(), 1);
    EXPECT_EQ(run["changes"][0]["frame"], 2);
    EXPECT_EQ(run["settings"]["options"]["bin"], 1);
    EXPECT_EQ(run.patch(run["changes"][0]["patch"])["settings"]["options"]["bin"], 2);
    EXPECT_EQ(run["dark"].dump(),
              R"([{"file":"run.dark.tif","frame":0},{"file":"run.dark_0001.tif","frame":3}])");
    EXPECT_EQ(replayed_numbers(rig.folder / "run.dark.tif"), std::vector<std::int64_t>{100});
    EXPECT_EQ(replayed_numbers(rig.folder / "run.dark_0001.tif"), std::vector<std::int64_t>{200});
}

TEST(RunJson, SaysWhetherReplayIsExact) {
    const auto verdict = [](int frames_before, bool with_history,
                            const std::function<void(RecorderRig&)>& midway) {
        RecorderRig rig;
        rig.recorder.note_settings(0, with_history ? differences_in(rig) : rig.provenance());
        rig.recorder.note_history_restart(0);
        rig.deliver(frames_before);
        rig.recorder.start({rig.path});
        rig.deliver(3);
        if (midway) midway(rig);
        rig.deliver(3);
        rig.finish();
        const nlohmann::json run = run_json_of(rig);
        return run["replay_exact"] ? "exact" : run["replay_differs_because"].at(0).get<std::string>();
    };
    const auto changing = [](const std::function<void(Settings&)>& change) {
        return [change](RecorderRig& rig) {
            Provenance provenance = differences_in(rig);
            change(provenance.settings);
            rig.recorder.note_settings(3, provenance);
        };
    };
    EXPECT_EQ(verdict(0, true, {}), "exact");
    EXPECT_EQ(verdict(4, false, {}), "exact");
    EXPECT_EQ(verdict(0, true, changing([](Settings& settings) { settings.display.gamma = 2; })), "exact");
    EXPECT_EQ(verdict(0, true, changing([](Settings& settings) { settings.process.bin = 2; })),
              "the settings changed");
    EXPECT_EQ(verdict(4, true, {}), "the history did not begin with the recording");
    EXPECT_EQ(verdict(0, true, [](RecorderRig& rig) { rig.recorder.note_history_restart(2); }),
              "the history did not begin with the recording");
    EXPECT_EQ(verdict(0, true, [](RecorderRig& rig) { rig.recorder.note_processing_drop(2); }),
              "processing dropped frames");
    EXPECT_EQ(verdict(0, true, [](RecorderRig& rig) { rig.next.number = 0; }), "playback jumped");
}

}  // namespace
}  // namespace ringscope::test
