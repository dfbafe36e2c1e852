// Single images, folders, and what open_source adds to every source.

#include <fmt/format.h>

#include <opencv2/imgcodecs.hpp>

#include "core/sources/files/file_names.h"
#include "tests/files/file_checks.h"
#include "tests/support/errors.h"
#include "tests/support/files.h"

namespace ringscope::test {
namespace {

class Files : public ::testing::Test {
protected:
    std::unique_ptr<Source> open(const std::filesystem::path& name, SourceSettings settings = {}) const {
        settings.location = folder_ / name;
        return open_source(settings);
    }
    ::testing::AssertionResult is_refused(const std::filesystem::path& name, std::string_view cause) const {
        return fails_with([&] { remaining_frames(*open(name)); }, cause);
    }
    /// A grey image of one pixel.
    void save(const std::string& name, char value) const {
        std::filesystem::create_directories((folder_ / name).parent_path());
        ASSERT_TRUE(cv::imwrite(folder_ / name, cv::Mat(1, 1, CV_8U, cv::Scalar(value))));
    }
    static std::string played(const std::unique_ptr<Source>& source) {
        std::string pixels;
        for (const std::string& frame : remaining_frames(*source)) pixels += frame;
        return pixels;
    }

    TempDir folder_;
};

TEST(FileNames, NaturalOrderCountsAsPeopleDo) {
    const std::vector<std::string_view> names{"1.png",
                                              "02.png",
                                              "10.png",
                                              "a.tif",
                                              "a-2.tif",
                                              "A2.tif",
                                              "a10.tif",
                                              "a99999999999999999999999.tif",
                                              "a100000000000000000000000.tif",
                                              "a_1.tif",
                                              "B.tif"};
    for (std::size_t a = 0; a < names.size(); ++a) {
        for (std::size_t b = 0; b < names.size(); ++b)
            EXPECT_EQ(naturally_before(names[a], names[b]), a < b) << names[a] << names[b];
    }
}

TEST_F(Files, ImagesKeepTheirDepthAndColourOrder) {
    cv::imwrite(folder_ / "colour é.PNG", cv::Mat(1, 2, CV_8UC4, cv::Scalar('b', 'g', 'r', 9)));
    EXPECT_EQ(played(open("colour é.PNG")), "rgbrgb");
    cv::imwrite(folder_ / "deep.png", cv::Mat(2, 3, CV_16U, cv::Scalar(40'001)));
    EXPECT_EQ(read_image(*open("deep.png")).value().image.view().grey(5), 40'001);
    cv::imwrite(folder_ / "deep colour.png", cv::Mat(2, 3, CV_16UC3, cv::Scalar(1000, 2000, 6000)));
    const auto source = open("deep colour.png");
    EXPECT_EQ(read_image(*source).value().image.view().grey(5), 3000);
    EXPECT_TRUE(mentions(notices_of(*source), "becomes grey"));
}

TEST_F(Files, AJpegCompressedTiffKeepsItsColours) {
    constexpr int jpeg = 7;
    cv::imwrite(folder_ / "jpeg.tif", cv::Mat(16, 16, CV_8UC3, cv::Scalar(30, 120, 200)),
                {cv::IMWRITE_TIFF_COMPRESSION, jpeg});
    const Image image = read_image(*open("jpeg.tif")).value().image;
    EXPECT_NEAR(image.view().samples<std::uint8_t>().front(), 200, 2);
    EXPECT_NEAR(image.view().samples<std::uint8_t>().back(), 30, 2);
}

TEST_F(Files, CutImagesAreRefusedAndNotPaddedWithGrey) {
    cv::Mat noise(64, 64, CV_8U);
    cv::randu(noise, 0, 255);
    for (const char* name : {"cut.jpg", "cut.png"}) {
        cv::imwrite(folder_ / name, noise);
        EXPECT_EQ(played(open(name)).size(), noise.total());
        std::filesystem::resize_file(folder_ / name, std::filesystem::file_size(folder_ / name) / 2);
        EXPECT_TRUE(is_refused(name, "cut short"));
    }
}

TEST_F(Files, WhatCannotBeOpenedIsNamedWithItsCause) {
    write_file(folder_ / "empty.tif", "");
    write_file(folder_ / "text.tif", "not a picture");
    write_file(folder_ / "text.png", "not a picture");
    std::filesystem::create_directory(folder_ / "bare");
    EXPECT_TRUE(is_refused("absent.tif", "absent.tif: No such file"));
    EXPECT_TRUE(is_refused("empty.tif", "is empty"));
    EXPECT_TRUE(is_refused("text.tif", "not a TIFF"));
    EXPECT_TRUE(is_refused("text.png", "not an image"));
    EXPECT_TRUE(is_refused("bare", "holds no"));
}

TEST_F(Files, AFolderPlaysInNaturalOrderWithoutItsStrays) {
    save("my run/Img10.PNG", 'd');
    save("my run/img2.png", 'b');
    save("my run/IMG1.png", 'a');
    save("my run/img3.Tif", 'c');
    cv::imwrite(folder_ / "my run/a plot.jpg", cv::Mat(9, 9, CV_8U, cv::Scalar(0)));
    for (const char* stray : {"Thumbs.db", "._img2.png", "notes.txt"})
        write_file(folder_ / "my run" / stray, "stray");
    std::filesystem::create_directory(folder_ / "my run/old.png");

    const auto source = open("my run/");
    EXPECT_EQ(source->info().name, "my run");
    EXPECT_EQ(source->info().frames, 4);
    EXPECT_TRUE(mentions(notices_of(*source), "a plot.jpg"));
    EXPECT_EQ(played(source), "abcd");
    source->seek(2);
    EXPECT_EQ(read_image(*source).value().stamp.number, 2);
    EXPECT_EQ(played(source), "d");
}

TEST_F(Files, AFolderJoinsStacksAndKeepsWhatPrecedesACutLastFile) {
    auto frames = LibtiffStack{}.write(folder_ / "part9.tif");
    for (const std::string& frame : LibtiffStack{.first_number = 4, .pages = 2}.write(folder_ / "part10.tif"))
        frames.push_back(frame);
    write_file(folder_ / "part11.tif", "");
    const auto source = open("");
    EXPECT_EQ(remaining_frames(*source), frames);
    EXPECT_TRUE(mentions(notices_of(*source), "part11.tif"));
}

TEST_F(Files, AGapOrAnotherSizeWithinAFolderIsAnError) {
    for (const std::string kind : {"png", "tif"}) {
        for (const char number : {'1', '2', '3'}) save(fmt::format("{0}/{1}.{0}", kind, number), number);
        const std::filesystem::path middle = folder_ / kind / ("2." + kind);
        cv::imwrite(middle, cv::Mat(2, 2, CV_8U, cv::Scalar(0)));
        EXPECT_TRUE(is_refused(kind, "it is 2x2 mono8"));
        write_file(middle, "damaged");
        EXPECT_TRUE(is_refused(kind, middle.string()));
    }
}

TEST_F(Files, ChannelsAndPositionsInFileNamesAreChosen) {
    const std::vector<std::string> schemes{
        "two/Pos{1}/img_channel00{0}_position00{1}_time00000000{2}_z000.tif",
        "one/1-Pos_00{1}/img_00000000{2}_Dye{0}_000.tif",
        "metamorph/run_w{0}GFP_s{1}_t{2}.TIF",
        "leica/a_Pos{1}_t{2}_ch0{0}.png",
        "imagej/well_C3_t00{2}_z00{1}_c00{0}.tif",
        "split/C{0}-a_Pos{1}_{2}.tif",
        "zeiss/a_s{1}t{2}c{0}_ORG.tif",
        "nikon/a_t{2}xy{1}c{0}.tif",
        "olympus/s_C00{0}Z00{1}T00{2}.tif",
        "bioformats/a_S{1}_C{0}_T{2}.tiff"};
    for (const std::string& scheme : schemes) {
        for (int i = 0; i < 12; ++i)
            save(fmt::format(fmt::runtime(scheme), i % 2, i / 2 % 2, i / 4), static_cast<char>('a' + i));
        const std::string name = scheme.substr(0, scheme.find('/'));
        EXPECT_TRUE(mentions(notices_of(*open(name)), "2 channels")) << name;
        EXPECT_EQ(open(name)->info().positions, 2);
        EXPECT_EQ(played(open(name)), "aei");
        EXPECT_EQ(played(open(name, {.channel = 1, .position = 1})), "dhl");
    }
}

TEST_F(Files, ChannelsOfOneFileEachAreChosenButFrameNumbersAreNot) {
    for (const char* name : {"thor/ChanA_001.tif", "thor/ChanB_001.tif", "mm/a_w1DAPI.TIF", "mm/a_w2GFP.TIF"})
        save(name, 'a');
    EXPECT_EQ(open("thor")->info().channels, 2);
    EXPECT_EQ(open("mm")->info().channels, 2);

    for (const char* scheme : {"a_c{0}.png", "c{0}.png", "a_c57_{0}.png", "a_{0}_{1}ms.png"}) {
        std::filesystem::remove_all(folder_ / "frames");
        for (int i = 0; i < 20; ++i) save("frames/" + fmt::format(fmt::runtime(scheme), i, 50 * i), 'a');
        EXPECT_EQ(open("frames")->info().frames, 20) << scheme;
        EXPECT_EQ(notices_of(*open("frames")), "") << scheme;
    }
}

TEST_F(Files, AnUnknownAxisInFileNamesIsPointedOut) {
    for (int i = 0; i < 5; ++i)
        save(fmt::format("im{}_{}.png", i / 2, i % 2 == 0 ? "GFP" : "RFP"), static_cast<char>('a' + i));
    EXPECT_EQ(played(open("")), "abcde");
    EXPECT_TRUE(mentions(notices_of(*open("")), "vary in more than one part"));
}

TEST_F(Files, TypedLimitAndScaleReplaceTheFilesOwn) {
    const auto frames = LibtiffStack{.description = "ImageJ=1.53\nfinterval=9\n"}.write(folder_ / "stack");
    const auto source = open("stack", {.frames = 3, .pixel_size_um = 0.5, .frame_interval_s = 0.25});
    EXPECT_EQ(source->info().frames, 3);
    EXPECT_EQ(source->info().pixel_size_um, 0.5);
    EXPECT_EQ(source->info().fps, 4);
    EXPECT_EQ(remaining_frames(*source), std::vector(frames.begin(), frames.begin() + 3));
    source->seek(2);
    const FrameStamp stamp = read_image(*source).value().stamp;
    EXPECT_EQ(stamp.time, Seconds(0.5));
    EXPECT_EQ(stamp.clock, SourceClock::nominal);
    EXPECT_FALSE(read_image(*source));
    EXPECT_EQ(open("stack", {.frames = 99})->info().frames, 4);
}

TEST_F(Files, OptionsThatDoNotApplyAreNamed) {
    save("one.png", 'a');
    EXPECT_EQ(notices_of(*open("one.png", {.size = Size{8, 8}, .gain = 2})),
              "Ignored for a file: --size, --gain.\n");
    EXPECT_TRUE(fails_with([&] { open("one.png", {.channel = 1}); }, "only channel 0"));
    EXPECT_TRUE(fails_with([] { open_source({.position = 2}); }, "only position 0"));
    EXPECT_EQ(remaining_frames(*open_source({.size = Size{8, 8}, .fps = 0, .frames = 2})).size(), 2U);
}

}  // namespace
}  // namespace ringscope::test
