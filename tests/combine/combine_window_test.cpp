#include <QLabel>

#include "core/settings/option_table.h"
#include "core/settings/settings_json.h"
#include "tests/window/live_window.h"

namespace ringscope::test {
namespace {

constexpr Size halved_movie_size{130, 76};
constexpr int half_width = 65;

Settings halves_of(const KnownMovie& movie) {
    return with_options(
        {}, {{"source", movie.folder.path()}, {"channels", "split:left-right"}, {"range", "0:256"}});
}

QImage picture_of_halves(const std::function<QRgb(int left, int right)>& colour) {
    QImage image(half_width, halved_movie_size.height, QImage::Format_RGB32);
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < half_width; ++x)
            image.setPixel(x, y, colour(KnownMovie::value(x, y, 2), KnownMovie::value(x + half_width, y, 2)));
    }
    return image;
}

bool status_line_has(LiveWindow& live, const QString& text) {
    return eventually([&] {
        return std::ranges::any_of(live.window.findChildren<QLabel*>(),
                                   [&](const QLabel* label) { return label->text().contains(text); });
    });
}

TEST(Merge, EachChannelHasItsColourRangeSwitchAndValue) {
    const KnownMovie movie(halved_movie_size);
    LiveWindow live(halves_of(movie));
    ASSERT_TRUE(live.rests_on(2));
    live.hide_overlays();
    const auto shows = [&](const std::function<QRgb(int, int)>& colour) {
        return live.shows([&] { return picture_of_halves(colour); });
    };
    EXPECT_TRUE(shows([](int left, int right) { return qRgb(right, left, right); }));
    live.choose("Colour of channel 1", "Red");
    live.type("Display maximum of channel 0", "512");
    EXPECT_TRUE(shows([](int left, int right) { return qRgb(right, left / 2, 0); }));
    live.click("Show channel 1");
    EXPECT_TRUE(shows([](int left, int /*right*/) { return qRgb(0, left / 2, 0); }));
    live.hover({10.5, 4.5});
    EXPECT_TRUE(status_line_has(live, "channel 0: 120, channel 1: 250"));
    EXPECT_EQ(settings_from_json(settings_to_json(live.model.settings())), live.model.settings());
}

TEST(Ratio, IsChosenInTheProcessTabWithAnOffsetForEachChannel) {
    const KnownMovie movie(halved_movie_size);
    LiveWindow live(halves_of(movie));
    ASSERT_TRUE(live.rests_on(2));
    live.choose("Combine", "Ratio");
    live.type("Offset", "20; 50");
    live.hover({10.5, 4.5});
    EXPECT_TRUE(status_line_has(live, "0.5 (channel 0: 100, channel 1: 200)"));
    live.type("Ratio floor", "200");
    EXPECT_TRUE(status_line_has(live, "NaN (channel 0: 100, channel 1: 200)"));
    EXPECT_TRUE(eventually([&] { return live.remarks().contains("ratio floor"); }));
    live.type("Offset", "1; 2; 3");
    EXPECT_TRUE(live.says("3 times for 2 channels"));
    live.choose("Combine", "Regress");
    EXPECT_TRUE(eventually([&] { return live.model.status().recipe->regresses(); }));
}

TEST(Regress, ASeekGivesWhatPlayingGave) {
    const KnownMovie movie(halved_movie_size);
    LiveWindow live(
        with_options(halves_of(movie),
                     {{"combine", "regress"}, {"op", "dff"}, {"reference", "first:3"}, {"average", "2"}}));
    const auto mean_on = [&](std::int64_t frame) {
        EXPECT_TRUE(live.rests_on(frame));
        return live.model.measurements()->channels.at(0).statistics.mean.value();
    };
    std::vector<double> played;
    played.reserve(KnownMovie::frames);
    for (int frame = 0; frame < KnownMovie::frames; ++frame) played.push_back(mean_on(frame));
    EXPECT_NE(played[3], played[5]);
    for (const int frame : {1, 5, 0, 3}) EXPECT_NEAR(mean_on(frame), played[frame], 1e-6) << frame;
}

}  // namespace
}  // namespace ringscope::test
