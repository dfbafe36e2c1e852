#include <fmt/format.h>

#include <cstdlib>
#include <pugixml.hpp>

#include "core/exports/output_guard.h"
#include "core/files/tiff_stack_writer.h"
#include "core/recording/ome_companion.h"
#include "tests/recording/rig.h"
#include "tests/support/errors.h"

namespace ringscope::test {
namespace {

/// Room for two of the rig's usual frames.
const RecorderSetup small_parts{.part_bytes = 2000};

/// The values of the attributes that `query` selects, with spaces between them.
std::string in_companion(const std::filesystem::path& path, const char* query) {
    pugi::xml_document document;
    EXPECT_TRUE(document.load_file(path.c_str())) << path;
    std::string values;
    pugi::xpath_node_set in_order = document.select_nodes(query);
    in_order.sort();
    for (const pugi::xpath_node& found : in_order)
        values.append(values.empty() ? "" : " ").append(found.attribute().value());
    return values;
}

void record_with_rig(RecorderRig& rig, int frames, bool overwrite = false) {
    rig.recorder.start({.path = rig.path, .overwrite = overwrite});
    rig.deliver(frames);
    EXPECT_EQ(rig.finish().failure, "");
}

/// Two channels in turn, in parts of three pages. Camera frames 3 and 6 are lost, so 2 and 7 are in no set.
void write_sets_with_gaps(const std::filesystem::path& path) {
    const FrameFormat format = RecorderRig::usual_format;
    SourceInfo source{.format = format, .pixel_size_um = 2, .pixel_aspect = 1.5, .frames_per_set = 2};
    source.format.size.height *= 2;
    OmeCompanion companion(source, Seconds(0.2));
    TiffStackWriter stack(path, {.part_bytes = 2500});
    Image image(format);
    for (const int number : {0, 1, 2, 4, 5, 7, 8, 9}) {
        paint_recorded_frame(image.bytes, number);
        const ImageView page = image.view();
        stack.append({&page, 1});
        const FrameStamp stamp{.time = Seconds(number / 10.0), .member = {{number, number / 2, number % 2}}};
        companion.add_page(stamp, {}, stack.part(), stack.pages_in_part() - 1);
    }
    stack.finish();
    companion.save(path);
}

TEST(Companion, NamesEveryPartAndTimeAndLeavesTheRecordingAsItWas) {
    RecorderRig rig(small_parts);
    rig.path = rig.folder / "a&<b>.tif";
    rig.deliver(3);
    record_with_rig(rig, 5);
    const auto companion = rig.folder / "a&<b>.companion.ome";
    EXPECT_EQ(in_companion(companion, "//UUID/@FileName"), "a&<b>.tif a&<b>_0001.tif a&<b>_0002.tif");
    EXPECT_EQ(in_companion(companion, "//TiffData/@FirstT | //TiffData/@PlaneCount"), "0 2 2 2 4 1");
    EXPECT_EQ(in_companion(companion, "//Plane[1]/@DeltaT | //Plane[last()]/@TheT"), "0 4");
    EXPECT_EQ(in_companion(companion, "//@Type | //@SignificantBits | //@SizeT | //@PhysicalSizeY"),
              "uint16 12 5 0.65");
    EXPECT_EQ(replayed_numbers(rig.path), numbers_between(3, 8));
    EXPECT_EQ(replayed_numbers(rig.folder.path()), numbers_between(3, 8));
}

TEST(Companion, StatesNoScaleThatIsUnknown) {
    RecorderRig rig;
    rig.set_source({.format = RecorderRig::usual_format});
    rig.next.clock = SourceClock::none;
    record_with_rig(rig, 3);
    const auto companion = rig.folder / "run.companion.ome";
    EXPECT_EQ(in_companion(companion, "//@SizeT | //@PhysicalSizeX | //@TimeIncrement | //@DeltaT"), "3");
    EXPECT_FALSE(has_text(read_file(companion), "AcquisitionDate"));
}

TEST(Companion, LeavesOutThePagesOfIncompleteSets) {
    const TempDir folder;
    write_sets_with_gaps(folder / "run.tif");
    const auto companion = folder / "run.companion.ome";
    EXPECT_EQ(in_companion(companion, "//@SizeY | //@SizeC | //@SizeT"), "7 2 3");
    EXPECT_EQ(in_companion(companion, "//Plane/@DeltaT"), "0 0.1 0.4 0.5 0.8 0.9");
    EXPECT_EQ(in_companion(companion, "//TiffData/@FirstT | //TiffData/@PlaneCount"), "0 2 1 2 2 2");
}

TEST(Companion, OfALongRecordingStaysSmallAndGivesTheMeanInterval) {
    const TempDir folder;
    OmeCompanion companion({.format = RecorderRig::usual_format}, std::nullopt);
    for (std::int64_t page = 0; page <= std::int64_t{OmeCompanion::most_timed_pages}; ++page)
        companion.add_page({.time = Seconds(static_cast<double>(page) / 4)}, {}, 0, page);
    companion.save(folder / "run.tif");
    EXPECT_EQ(in_companion(folder / "run.companion.ome", "//@SizeT | //@TimeIncrement | //@DeltaT"),
              "100001 0.25");
}

TEST(Companion, IsGuardedAndReplacedWithItsRecording) {
    RecorderRig rig;
    const auto companion = rig.folder / "run.companion.ome";
    write_file(companion, "someone's own");
    EXPECT_TRUE(fails_with(
        [&] {
            check_outputs({{rig.path, Output::Kind::recording}}, {}, false);
        },
        "run.companion.ome"));

    rig.recorder.start({.path = rig.path, .overwrite = true});
    rig.deliver(2);
    ASSERT_TRUE(eventually([&] { return rig.recorder.status().recorded == 2; }));
    EXPECT_FALSE(exists(companion)) << "a kill would leave the old one beside the new frames";
    rig.finish();
    EXPECT_EQ(in_companion(companion, "//@SizeT"), "2");
    EXPECT_TRUE(fails_with([&] { check_outputs({{companion}}, {rig.path}, true); }, "input"));
}

TEST(Companion, FollowsARenamedFolder) {
    RecorderRig rig;
    create_directory(rig.folder / "before");
    rig.recorder.start({.path = rig.folder / "before/run.tif"});
    rig.deliver(2);
    ASSERT_TRUE(eventually([&] { return rig.recorder.status().recorded == 2; }));
    rename(rig.folder / "before", rig.folder / "after");
    EXPECT_EQ(rig.finish().failure, "");
    EXPECT_EQ(in_companion(rig.folder / "after/run.companion.ome", "//@FileName"), "run.tif");
}

TEST(BioFormats, ReadsTheAxesTimesScaleAndPixels) {
    const char* jar = std::getenv("RINGSCOPE_BIOFORMATS_JAR");
    if (jar == nullptr) GTEST_SKIP() << "needs Bio-Formats; run .ci/run bioformats";
    RecorderRig rig(small_parts);
    std::string command =
        fmt::format("java -cp '{}' '{}/ShowCompanion.java'", jar, RINGSCOPE_COMPANION_TESTS);
    std::string expected;
    const auto add = [&](const std::string& stem, const std::string& line) {
        command += fmt::format(" '{}.companion.ome'", (rig.folder / stem).string());
        expected += "OME-TIFF x=33 y=7 " + line + '\n';
    };
    const std::vector<std::pair<PixelFormat, std::string>> formats{
        {{PixelType::mono8, 8}, "c=1 z=1 t=5 uint8/8"},
        {{PixelType::mono16, 12}, "c=1 z=1 t=5 uint16/12"},
        {{PixelType::int16, 16}, "c=1 z=1 t=5 int16/16"},
        {{PixelType::float32, 32}, "c=1 z=1 t=5 float/32"},
        {{PixelType::rgb8, 8}, "c=3 z=1 t=5 uint8/8"}};
    for (const auto& [pixel, axes] : formats) {
        const std::string stem = fmt::format("{} µ&", name_of(pixel.type));
        SourceInfo source = rig.source;
        source.format.pixel = pixel;
        rig.set_source(source);
        rig.next.number = 10;
        rig.path = rig.folder / (stem + ".tif");
        record_with_rig(rig, 5);
        add(stem, axes + " 0.65x0.65um 0.10s 10@0.0 11@0.1 12@0.2 13@0.3 14@0.4");
    }
    write_sets_with_gaps(rig.folder / "sets.tif");
    add("sets", "c=2 z=1 t=3 uint16/12 2.00x3.00um 0.20s 0@0.0 1@0.1 4@0.4 5@0.5 8@0.8 9@0.9");

    const auto printed = rig.folder / "printed";
    EXPECT_EQ(std::system(fmt::format("LC_ALL=C.UTF-8 {} >'{}'", command, printed.string()).c_str()), 0);
    EXPECT_EQ(read_file(printed), expected);
}

}  // namespace
}  // namespace ringscope::test
