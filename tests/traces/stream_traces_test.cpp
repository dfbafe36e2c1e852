// Traces on a stream as the window has it, with the real pipeline.

#include <gtest/gtest.h>

#include <atomic>
#include <nlohmann/json.hpp>

#include "core/experiment/run_file.h"
#include "core/experiment/saving.h"
#include "core/replay/as_recorded.h"
#include "core/sources/open_source.h"
#include "gpu/open_pipeline.h"
#include "tests/support/eventually.h"
#include "tests/support/table.h"

namespace ringscope::test {
namespace {

constexpr int stuttering_frames = 48;

/// Every fifth frame repeats the one before. The left half flashes, and the right half only drifts.
class StutteringSource final : public Source {
public:
    /// A camera sends frames while their number is below `allowed`. Without that it is a file.
    explicit StutteringSource(const std::atomic<int>* allowed) : allowed_(allowed) {
        info_ = {.name = "stutter",
                 .format = {{24, 16}, {PixelType::mono16, 16}},
                 .fps = 1000,
                 .live = allowed != nullptr,
                 .seekable = allowed == nullptr};
        if (info_.seekable) info_.frames = stuttering_frames;
    }

    const SourceInfo& info() const override { return info_; }
    void seek(std::int64_t frame) override { next_ = frame; }
    ReadResult read(SlotSupply& slots, const std::stop_token& /*stop*/) override {
        if (info_.seekable && next_ >= stuttering_frames) return EndOfSource{};
        if (info_.live && next_ >= *allowed_) return NoFrame{.retry_in = std::chrono::milliseconds(1)};
        Frame frame{slots.take(), {next_, Seconds(static_cast<double>(next_) / 8), SourceClock::nominal}};
        const std::int64_t scene = next_ - (next_ + 1) / 5;
        auto* pixels = reinterpret_cast<std::uint16_t*>(frame.slot.bytes().data());
        for (std::int64_t i = 0; i < std::int64_t{24} * 16; ++i) {
            const std::int64_t cell = i % 24 < 12 ? 300 + (scene % 13 / 3 == 2 ? 400 : 0) : 0;
            pixels[i] = static_cast<std::uint16_t>(200 - scene + (i + scene * scene) % 7 + cell);
        }
        ++next_;
        frame.stamp.arrival = Clock::now();
        return frame;
    }

private:
    const std::atomic<int>* allowed_;
    SourceInfo info_;
    std::int64_t next_ = 0;
};

class StreamTraces : public ::testing::Test {
protected:
    StreamTraces() {
        settings.transfer = {"0", Strategy::copy, Strategy::copy, CropCopy::pack};
        settings.rois = {{"cell", RoiShape::rectangle, {{{7, 4}, {12, 9}}}},
                         {"glass", RoiShape::rectangle, {{{20, 0}, {24, 4}}}}};
    }

    StreamSetup setup() {
        return {
            [] { return gpu::open_pipeline(); },
            [this](const SourceSettings& where, const std::stop_token& stop) -> std::unique_ptr<Source> {
                if (where.location.ends_with(".tif")) return open_source(where, stop);
                return std::make_unique<StutteringSource>(where.location == "camera" ? &allowed : nullptr);
            },
            {},
            std::size_t{16} << 20,
            [] {}};
    }

    /// Waits until they are in force.
    void apply(const OptionValues& values) {
        settings = with_options(settings, values);
        stream.apply(settings);
        std::promise<void> done;
        stream.request([&](Processor&) { done.set_value(); });
        done.get_future().wait();
    }

    /// One by one, so that none is dropped.
    void send_up_to(int frames) {
        while (allowed < frames) {
            ++allowed;
            ASSERT_TRUE(eventually([&] {
                const StreamStatus status = stream.status();
                return status.frames_processed + status.repeats_skipped == allowed;
            }));
        }
    }

    /// As `process` would, into files that are named after the exports.
    void run_whole(const Settings& of_file) {
        FileRequest request{of_file};
        for (const char* name : {"traces", "events", "summary"}) request.exports.paths[name] = folder / name;
        request.exports.overwrite = true;
        ASSERT_EQ(run_file(request, setup(), [](const auto&, const auto&) { return true; }).state,
                  RunState::ended);
    }

    void expect_saved_tables_to_equal_those_of_the_file() {
        for (const auto& [table, name] : {std::pair{TraceTable::traces, "traces"},
                                          {TraceTable::events, "events"},
                                          {TraceTable::summary, "summary"}}) {
            save_traces(stream, folder / "saved", true, table);
            ASSERT_TRUE(eventually([&] {
                return std::ranges::any_of(stream.take_notices(), [](const Notice& notice) {
                    EXPECT_NE(notice.level, Notice::Level::error) << notice.text;
                    return notice.level == Notice::Level::error || notice.text.starts_with("Saved the");
                });
            }));
            EXPECT_EQ(read_file(folder / "saved"), read_file(folder / name));
        }
        EXPECT_GE(csv_column(folder / "events", "roi").size(), 2U);
        EXPECT_EQ(nlohmann::json::parse(read_file(folder / "saved.meta.json"))["repeats_skipped"], 9);
    }

    Measurements seen_at(std::int64_t frame) {
        std::optional<ViewFrame> seen;
        EXPECT_TRUE(eventually([&] {
            seen = stream.view().take_frame();
            return seen && seen->measurements.stamp.number == frame;
        }));
        return seen.value().measurements;
    }

    double traced(const std::string& column, std::int64_t frame) const {
        const std::vector<double> frames = csv_numbers(folder / "traces", "frame");
        const auto row = std::ranges::find(frames, static_cast<double>(frame)) - frames.begin();
        return std::stod(csv_column(folder / "traces", column).at(row));
    }

    TempDir folder;
    std::atomic<int> allowed = 0;
    Settings settings;
    Stream stream{setup()};
};

TEST_F(StreamTraces, ALiveRunSavesWhatProcessGives) {
    apply({{"source", "camera"},
           {"op", "dff"},
           {"neuropil", "0.5"},
           {"background", "glass"},
           {"baseline", "percentile:10:20"},
           {"skip-repeats", "true"}});
    send_up_to(stuttering_frames);
    run_whole(with_options(settings, {{"source", "file"}}));
    expect_saved_tables_to_equal_those_of_the_file();
}

TEST_F(StreamTraces, AFileSavesWhatProcessGivesAlsoWithNoRoi) {
    settings.rois.clear();
    apply({{"source", "file"}, {"op", "dff"}, {"baseline", "centred:10:20"}, {"skip-repeats", "true"}});
    run_whole(settings);
    expect_saved_tables_to_equal_those_of_the_file();
}

TEST_F(StreamTraces, TheWholeFrameIsMeasuredOnlyWhileItIsWanted) {
    settings.rois.clear();
    apply({{"source", "camera"}});
    send_up_to(1);
    EXPECT_TRUE(seen_at(0).rois.empty());
    stream.start_exports({{{"traces", folder / "live.csv"}}});
    apply({});
    send_up_to(2);
    const Measurements wanted = seen_at(1);
    EXPECT_DOUBLE_EQ(wanted.rois.at(0).result.value(), wanted.channels.at(0).statistics.mean.value());
    stream.finish_exports();
    apply({});
    send_up_to(3);
    EXPECT_TRUE(seen_at(2).rois.empty());
}

TEST_F(StreamTraces, ASeekAmongRepeatsGivesTheNumbersOfPlayingThrough) {
    apply({{"source", "file"},
           {"op", "dff"},
           {"reference", "first:8"},
           {"average", "3"},
           {"skip-repeats", "true"}});
    run_whole(settings);
    stream.player().set_playing(false);
    for (const auto& [aim, shown] : {std::pair{36, 36}, {11, 11}, {24, 23}, {25, 25}}) {
        stream.player().seek(aim);
        EXPECT_EQ(seen_at(shown).rois.at(0).result, traced("cell", shown)) << aim;
    }
    EXPECT_EQ(stream.status().state, RunState::paused);
}

TEST_F(StreamTraces, AfterASeekAPercentileIsEmptyUntilItIsRight) {
    apply({{"source", "file"}, {"op", "dff"}, {"baseline", "percentile:30:4"}});
    run_whole(settings);
    stream.player().set_playing(false);
    stream.player().seek(0);
    EXPECT_EQ(seen_at(0).rois.at(0).result, 0);
    stream.player().seek(20);
    EXPECT_FALSE(seen_at(20).rois.at(0).result);
    stream.player().step(3);
    EXPECT_EQ(seen_at(23).rois.at(0).result, traced("cell", 23));
}

TEST_F(StreamTraces, AReplayFollowsEveryChangeOfTheTraceSettings) {
    stream.start_recording({folder / "run.tif"});
    stream.start_exports({{{"traces", folder / "live.csv"}}});
    apply({{"source", "camera"}, {"op", "dff"}, {"reference", "first:3"}, {"background", "glass"}});
    send_up_to(6);
    apply({{"neuropil", "0.5"}, {"baseline", "percentile:20:5"}, {"skip-repeats", "true"}});
    send_up_to(15);
    settings.rois[1].name = "coverslip";
    apply({{"background", "coverslip"}});
    send_up_to(22);
    settings.rois[1].outlines[0][0].x = 17;
    apply({});
    send_up_to(28);
    apply({{"baseline", "first:3"}});
    send_up_to(36);
    stream.player().restart_baseline();
    apply({});
    send_up_to(44);
    stream.finish();

    const SourceSettings recording{.location = folder / "run.tif"};
    run_whole(AsRecorded::load(recording.location)
                  .value()
                  .over({.source = recording, .transfer = settings.transfer}));
    EXPECT_EQ(read_file(folder / "traces"), read_file(folder / "live.csv"));
    const std::vector<std::string> neuropil = csv_column(folder / "live.csv", "cell.neuropil");
    EXPECT_TRUE(neuropil.at(5).empty());
    EXPECT_FALSE(neuropil.at(6).empty());
}

}  // namespace
}  // namespace ringscope::test
