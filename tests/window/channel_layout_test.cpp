// Choosing where the channels come from, and swapping them, in the window.

#include <fmt/format.h>

#include <QAction>

#include "core/files/tiff_writer.h"
#include "tests/window/live_window.h"

namespace ringscope::test {
namespace {

void write_flat_channel(const std::filesystem::path& path, int value) {
    Image image(FrameFormat{{16, 16}, PixelFormat::full(PixelType::mono8)});
    std::ranges::fill(image.bytes, static_cast<std::byte>(value));
    save_tiff(path, image.view());
}

bool shows_channel_means(const LiveWindow& live, const std::vector<double>& wanted) {
    return eventually([&] {
        const auto& frame = live.model.measurements();
        return frame && std::ranges::equal(frame->channels, wanted, {},
                                           [](const auto& channel) { return channel.statistics.mean; });
    });
}

TEST(ChannelLayouts, AFileOpensMergedAndItsChannelsCanBeChosenSwappedOrPaired) {
    const TempDir folder;
    const TempDir other;
    for (int i = 0; i < 6; ++i)
        write_flat_channel(folder / fmt::format("a_t{}_ch{}.tif", i / 3, i % 3), 10 + i % 3);
    write_flat_channel(other / "second.tif", 50);
    LiveWindow live(small_demo());
    live.drop(folder.path());
    ASSERT_TRUE(shows_channel_means(live, {10, 11, 12}));
    EXPECT_FALSE(live.messages().join(' ').contains("showing channel 0"));
    live.type("Which", "2,0");
    ASSERT_TRUE(shows_channel_means(live, {12, 10}));
    live.click("Swap");
    ASSERT_TRUE(shows_channel_means(live, {10, 12}));
    live.choose("Channels", "One channel");
    ASSERT_TRUE(shows_channel_means(live, {12}));
    live.answer([&] { live.choose("Channels", "With a second file"); }, other / "second.tif");
    ASSERT_TRUE(shows_channel_means(live, {12, 50}));
    EXPECT_TRUE(live.says("The channels differ in length"));
}

TEST(ChannelLayouts, TheViewSaysWhenThePhaseIsUnknownAndOneClickSwapsIt) {
    // A stream has no frame counter.
    Settings settings;
    settings.source.location = "gst:videotestsrc is-live=true ! video/x-raw,format=GRAY8,width=32,height=32";
    LiveWindow live(settings);
    ASSERT_TRUE(live.shows_new_frames());
    EXPECT_FALSE(live.remarks().contains("may be swapped"));
    live.choose("Channels", "2 lights in turn");
    EXPECT_TRUE(eventually(
        [&] { return live.remarks().contains("may be swapped: the source has no frame counter"); }));
    live.action("Swap channels").trigger();
    EXPECT_TRUE(eventually([&] {
        const auto& recipe = live.model.status().recipe;
        return recipe && recipe->channel_areas.size() == 2 && recipe->channel_areas.front().y == 32;
    }));
}

}  // namespace
}  // namespace ringscope::test
