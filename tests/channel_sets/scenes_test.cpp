// The demo's scenes of two channels show what they promise.

#include <gtest/gtest.h>

#include "core/sources/channels/merged_layout.h"
#include "core/sources/open_source.h"
#include "core/sources/read_image.h"

namespace ringscope::test {
namespace {

/// The mean of each of the two channels, by set.
std::vector<std::array<double, 2>> channel_means_of(const std::string& scene, int sets) {
    const auto source = open_source(
        {.location = scene, .size = Size{128, 96}, .fps = 0, .frames = sets, .channels = demo_layout(scene)});
    std::vector<std::array<double, 2>> means;
    while (const auto set = read_image(*source)) {
        std::array<double, 2>& mean = means.emplace_back();
        for (std::size_t channel = 0; channel < 2; ++channel) {
            const Rect area = source->info().channel_areas.at(channel);
            for (int i = 0; i < area.width * area.height; ++i) {
                const int pixel =
                    (area.y + i / area.width) * set->image.format.size.width + area.x + i % area.width;
                mean.at(channel) += set->image.view().grey(pixel) / static_cast<double>(area.size().pixels());
            }
        }
    }
    return means;
}

TEST(ChannelScenes, TheRatioRisesWhileTheSumStays) {
    const auto means = channel_means_of("demo:ratio", 110);
    double highest = 0;
    for (const auto& [acceptor, donor] : means) {
        highest = std::max(highest, acceptor / donor);
        EXPECT_NEAR((acceptor + donor) / (means[0][0] + means[0][1]), 1, 0.01);
    }
    EXPECT_LT(means[0][0] / means[0][1], 0.95);
    EXPECT_GT(highest / (means[0][0] / means[0][1]), 1.2);
}

TEST(ChannelScenes, BothLightsSeeBloodAndOnlyTheFirstSeesCalcium) {
    const auto means = channel_means_of("demo:interleaved", 40);
    double most_blood = 0;
    double most_calcium = 0;
    for (std::size_t set = 0; set < means.size(); ++set) {
        const double blood = (means[set][1] / means[0][1] - 1) / 0.7;
        const double rest = means[set][0] / means[0][0] - 1 - blood;
        most_blood = std::max(most_blood, std::abs(blood));
        most_calcium = std::max(most_calcium, rest);
        if (set >= 32) continue;
        EXPECT_NEAR(rest, 0, 0.025) << set;
    }
    EXPECT_GT(most_blood, 0.06);
    EXPECT_GT(most_calcium, 0.035);
}

}  // namespace
}  // namespace ringscope::test
