#include "tests/channel_sets/light_rig.h"

#include <gtest/gtest.h>

#include <deque>
#include <future>
#include <mutex>

#include "core/experiment/run_file.h"
#include "core/replay/as_recorded.h"
#include "core/settings/channel_layout.h"
#include "core/sources/cameras/frame_ledger.h"
#include "core/sources/channels/open_channels.h"
#include "tests/support/eventually.h"

namespace ringscope::test {

std::vector<Exposure> counted_exposures(int first, int last) {
    std::vector<Exposure> exposures;
    for (int number = first; number <= last; ++number) exposures.push_back({number, number});
    return exposures;
}

std::vector<std::vector<int>> exposures_of(const std::vector<SeenSet>& sets) {
    std::vector<std::vector<int>> exposures;
    exposures.reserve(sets.size());
    for (const SeenSet& set : sets) exposures.push_back(set.exposures);
    return exposures;
}

int exposure_in(const ImageView& frame, const Rect& area) {
    const auto at = [&](int x, int y) {
        return static_cast<int>(frame.grey(static_cast<std::size_t>(y) * frame.format.size.width + x));
    };
    for (int y = area.y; y < area.y + area.height; ++y) {
        for (int x = area.x; x < area.x + area.width; ++x) {
            if (at(x, y) != at(area.x, area.y)) return -1;
        }
    }
    return at(area.x, area.y);
}

struct LightRig::Script {
    std::mutex mutex;
    std::deque<Exposure> waiting;
    bool is_idle = false;  ///< The camera has been read again after its last frame.
};

/// With the ledger of the real cameras. Like a GenICam camera, it may take its slots ahead of their frames.
class LightRig::Camera final : public Source {
public:
    Camera(std::shared_ptr<Script> script, const Options& options)
        : script_(std::move(script)),
          clock_(options.clock),
          info_{.name = "rig",
                .format = {{5, 3}, {PixelType::mono16, 16}},
                .fps = 10,
                .live = true,
                .slots_held = options.slots_held} {
        ledger_.expect_rate(info_.fps);
    }

    const SourceInfo& info() const override { return info_; }

    ReadResult read(SlotSupply& slots, const std::stop_token& /*stop*/) override {
        const std::scoped_lock lock(script_->mutex);
        script_->is_idle = script_->waiting.empty();
        if (script_->is_idle) return NoFrame{.retry_in = std::chrono::microseconds(300)};
        const Exposure exposure = script_->waiting.front();
        script_->waiting.pop_front();
        while (std::ssize(queued_) <= info_.slots_held) queued_.push_back(slots.take());
        Frame frame{std::move(queued_.front()),
                    {.time = Seconds(exposure.time_s.value_or(0.1 * exposure.number)),
                     .clock = clock_,
                     .camera_number = exposure.counter}};
        queued_.pop_front();
        EXPECT_EQ(frame.slot.bytes().size(), info_.format.bytes());
        std::fill_n(reinterpret_cast<std::uint16_t*>(frame.slot.bytes().data()), info_.format.size.pixels(),
                    exposure.number);
        if (exposure.after_unplug) {
            ledger_.note_outage();
            ledger_.note_new_connection();
        }
        // The ledger is told that no time passes on the host, so what it estimates is the same on any
        // computer.
        ledger_.enter(frame.stamp);
        frame.stamp.arrival = Clock::now();
        return frame;
    }

private:
    std::shared_ptr<Script> script_;
    SourceClock clock_;
    SourceInfo info_;
    FrameLedger ledger_;
    std::deque<FrameLease> queued_;
};

class LightRig::SetLog final : public Sink {
public:
    void note_change(const Change& change) override {
        const Provenance& now = change.provenance;
        const Size size = now.source.format.size;
        areas_ = swapped_areas(now.source.channel_areas, now.settings.process.channel_swap);
        if (areas_.empty()) areas_ = {{0, 0, size.width, size.height}};
    }
    void take_raw(const ImageView& frame) override {
        SeenSet& set = sets.emplace_back();
        for (const Rect& area : areas_) set.exposures.push_back(exposure_in(frame, area));
    }
    void take(FrameResult& result) override {
        const FrameStamp& stamp = result.measurements.stamp;
        SeenSet& set = sets.at(finished_++);
        set = {stamp.number, set.exposures, stamp.time, stamp.doubt};
    }

    std::vector<SeenSet> sets;

private:
    std::vector<Rect> areas_;
    std::size_t finished_ = 0;
};

LightRig::LightRig(const Options& options)
    : script_(std::make_shared<Script>()), log_(std::make_shared<SetLog>()) {
    settings_.source.location = "rig";
    if (options.channels > 1)
        settings_.source.channels = {ChannelLayout::Kind::interleaved, options.channels};
    const auto open = [script = script_, options](const SourceSettings& where, const std::stop_token&) {
        return open_channels(
            where, [&](const SourceSettings&) { return std::make_unique<Camera>(script, options); });
    };
    stream =
        std::make_unique<Stream>(StreamSetup{.make_pipeline = [this] { return make_fake_pipeline(device); },
                                             .open = open,
                                             .recorder_memory_bytes = options.recorder_bytes});
    stream->request([log = log_](Processor& processor) { processor.sinks().add(log); });
}

LightRig::~LightRig() {
    device.hold_results = false;
    stream.reset();
}

void LightRig::start() {
    stream->apply(settings_);
    EXPECT_TRUE(eventually([&] { return stream->status().state == RunState::running; }));
}

void LightRig::record(RecordingOptions options) {
    options.path = recording();
    stream->start_recording(options);
    EXPECT_TRUE(
        eventually([&] { return stream->status().recording.state == RecordingStatus::State::recording; }));
}

void LightRig::swap_channels() {
    int& swap = settings_.process.channel_swap;
    swap = (swap + 1) % settings_.source.channel_count();
    stream->apply(settings_);
    settle();
}

void LightRig::send(const std::vector<Exposure>& exposures) {
    {
        const std::scoped_lock lock(script_->mutex);
        script_->waiting.insert(script_->waiting.end(), exposures.begin(), exposures.end());
        script_->is_idle = false;
    }
    EXPECT_TRUE(eventually([&] {
        const std::scoped_lock lock(script_->mutex);
        return script_->is_idle;
    }));
}

void LightRig::send_slowly(const std::vector<Exposure>& exposures) {
    for (const Exposure& exposure : exposures) {
        send({exposure});
        settle();
    }
}

void LightRig::settle() {
    device.hold_results = false;
    EXPECT_TRUE(eventually([&] {
        const auto newest = std::make_shared<std::promise<std::int64_t>>();
        auto answer = newest->get_future();
        stream->request([newest](Processor& processor) {
            const std::optional<FrameStamp> stamp = processor.capture()->frames()->status().newest;
            newest->set_value(stamp ? stamp->number : -1);
        });
        const std::int64_t sets = answer.get() + 1;
        const StreamStatus status = stream->status();
        return status.frames_processed + status.timing.drops.processing == sets &&
               status.recording.queue_fill == 0;
    }));
}

std::vector<SeenSet> LightRig::finish() {
    settle();
    stream->finish();
    return log_->sets;
}

Replayed LightRig::replay(const OptionValues& typed, bool as_recorded) const {
    Settings settings{.source = {.location = recording()}};
    if (as_recorded) settings = AsRecorded::load(recording(), typed).value().over(settings);
    FileRequest request;
    request.settings = with_overrides(settings, {typed});
    const auto log = std::make_shared<SetLog>();
    request.sink = log;
    FakeDevice other;
    Replayed replayed;
    replayed.status = run_file(request, {.make_pipeline = [&] { return make_fake_pipeline(other); }},
                               [&](const StreamStatus&, const std::vector<Notice>& notices) {
                                   for (const Notice& notice : notices)
                                       replayed.notices += notice.text + '\n';
                                   return true;
                               });
    replayed.sets = log->sets;
    return replayed;
}

}  // namespace ringscope::test
