// What a second channel costs. Every figure is a ratio to one channel's dF/F, measured in turn with it.

#include <utility>

#include "app/bench/studies.h"
#include "gpu/routes/standard_job.h"

namespace ringscope::bench {
namespace {

constexpr int channel_side = 2048;
constexpr int channel_rounds = 4;

/// With an offset, and for dF/F a baseline that is complete after the first frame.
Job channels_study_job(const std::vector<Rect>& areas, Combination combination, Operation operation) {
    const Rect& last = areas.back();
    const Range range{-1, 1};
    Job job;
    job.recipe = {
        .source = {{last.x + last.width, last.y + last.height}, PixelFormat::full(PixelType::mono16)},
        .offset = 100,
        .operation = operation};
    if (info_of(operation).uses_reference) job.recipe.reference = {Reference::Kind::first, 1};
    job.display = {.range_mode = RangeMode::fixed, .range = range, .histogram_range = range};
    job.colours = load_colour_map("viridis");
    if (areas.size() == 1) return job;
    job.recipe.channel_areas = areas;
    job.recipe.combination = combination;
    job.merged_colours = {load_colour_map("green"), load_colour_map("magenta")};
    return job;
}

/// One job's pipeline, with the times of its frames so far.
class TimedChannelsJob {
public:
    TimedChannelsJob(const Rig& rig, const Job& job)
        : pipeline_(rig.pipeline(job)), frames_(noise_frames(job.recipe.source)) {}

    void run_for(Seconds time) {
        const std::vector<StageTimes> more = time_frames(*pipeline_, frames_, time);
        times_.insert(times_.end(), more.begin(), more.end());
    }
    StageTimes take_median() { return gpu::median_times(std::exchange(times_, {})); }

private:
    std::unique_ptr<Pipeline> pipeline_;
    std::vector<Image> frames_;
    std::vector<StageTimes> times_;
};

}  // namespace

Table study_channels(const Rig& rig) {
    const Rect first{0, 0, channel_side, channel_side};
    const std::vector stacked{first, Rect{0, channel_side, channel_side, channel_side}};
    const std::vector beside{first, Rect{channel_side, 0, channel_side, channel_side}};
    const std::vector<std::pair<std::string, Job>> jobs{
        {"ratio", channels_study_job(stacked, Combination::ratio, Operation::none)},
        {"ratio of a left and a right half", channels_study_job(beside, Combination::ratio, Operation::none)},
        {"ratio, dF/F", channels_study_job(stacked, Combination::ratio, Operation::dff)},
        {"regress", channels_study_job(stacked, Combination::regress, Operation::dff)},
        {"merge, dF/F", channels_study_job(stacked, Combination::merge, Operation::dff)}};

    Table table{{"two_channels", "kernel_ms", "latency_ms", "one_channel_dff_ms", "over_one_channel"}};
    TimedChannelsJob one(rig, channels_study_job({first}, Combination::merge, Operation::dff));
    for (const auto& [name, job] : jobs) {
        TimedChannelsJob two(rig, job);
        for (int round = 0; round < (rig.quick ? 1 : channel_rounds); ++round) {
            one.run_for(rig.time_each() / channel_rounds);
            two.run_for(rig.time_each() / channel_rounds);
        }
        const StageTimes alone = one.take_median();
        const StageTimes both = two.take_median();
        table.rows.push_back({name, both.kernel.count(), both.latency.count(), alone.latency.count(),
                              both.latency / alone.latency});
    }
    return table;
}

}  // namespace ringscope::bench
