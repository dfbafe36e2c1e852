#include "tests/engine/fakes.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <thread>

#include "core/base/error.h"
#include "core/sources/camera_controls.h"

namespace ringscope::test {
namespace {

void nap() {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

void hang_while_told(FakeWorld& world) {
    if (!world.hang) return;
    ++world.hanging;
    while (world.hang) nap();
    --world.hanging;
}

class FakeSource final : public Source, public CameraControls {
public:
    FakeSource(std::shared_ptr<FakeWorld> world, bool live) : world_(std::move(world)) {
        info_ = {.name = "fake",
                 .format = {{8, 4}, {PixelType::mono16, 16}},
                 .fps = 1000,
                 .live = live,
                 .seekable = !live};
        if (!live) info_.frames = world_->frames;
    }

    const SourceInfo& info() const override { return info_; }
    void seek(std::int64_t frame) override { next_ = frame; }
    CameraControls* controls() override { return info_.live ? this : nullptr; }

    ReadResult read(SlotSupply& slots, const std::stop_token& /*stop*/) override {
        hang_while_told(*world_);
        if (!info_.live) {
            if (next_ >= world_->frames) return EndOfSource{};
            if (next_ == world_->file_breaks_at) throw Error("The file is damaged.");
            ++world_->file_reads;
            return next_frame(slots);
        }
        info_.fps = world_->camera_fps;
        if (std::exchange(info_.format.size.width, world_->camera_width) != info_.format.size.width)
            return FormatChanged{};
        if (world_->camera_unplugged || world_->camera_sent >= world_->camera_may_send) {
            nap();
            return NoFrame{world_->camera_unplugged ? NoFrame::Reason::unplugged : NoFrame::Reason::not_yet};
        }
        Frame frame = next_frame(slots);
        if (frame.stamp.number == world_->camera_loses_before) frame.stamp.lost_before = 2;
        ++world_->camera_sent;
        return frame;
    }

    CameraState query_state() override {
        return {.properties = {standard_property(camera_property::gain, gain_, Range{0, 10})}};
    }
    void set(std::string_view name, const PropertyValue& value) override {
        if (name != camera_property::gain) throw Error("The camera has no such control.");
        gain_ = std::min(as_number(value), 10.0);
    }
    void set_mode(const CameraMode& mode) override { world_->camera_width = mode.format.size.width; }

private:
    Frame next_frame(SlotSupply& slots) {
        Frame frame{slots.take(), {next_, Seconds(static_cast<double>(next_) / 1000), SourceClock::nominal}};
        EXPECT_EQ(frame.slot.bytes().size(), info_.format.bytes());
        std::fill_n(reinterpret_cast<std::uint16_t*>(frame.slot.bytes().data()), info_.format.size.pixels(),
                    fake_value(next_++));
        frame.stamp.arrival = Clock::now() - std::chrono::milliseconds(world_->camera_delay_ms);
        return frame;
    }

    std::shared_ptr<FakeWorld> world_;
    SourceInfo info_;
    std::int64_t next_ = 0;
    double gain_ = 1;
};

double mean_of_last(const std::vector<double>& values, int count) {
    const auto taken = std::min<std::ptrdiff_t>(count, std::ssize(values));
    return std::accumulate(values.end() - taken, values.end(), 0.0) / static_cast<double>(taken);
}

double fixed_reference_of(const Recipe& recipe) {
    const Reference& reference = recipe.reference;
    if (!reference.frames) return reference.image ? reference.image->view().grey(0) : 0;
    std::vector<double> raw;
    std::vector<double> averaged;
    reference.frames->read(0, [&](const ImageView& frame, const FrameStamp&) {
        raw.push_back(frame.grey(0));
        averaged.push_back(mean_of_last(raw, recipe.for_reference().average));
    });
    return mean_of_last(averaged, reference.frames->count);
}

class FakePipeline final : public Pipeline {
public:
    explicit FakePipeline(FakeDevice& device) : device_(device) { ++device.pipelines; }
    ~FakePipeline() override { EXPECT_EQ(owner_, std::this_thread::get_id()); }

    void configure(const Job& job) override {
        expect_idle();
        ++device_.building;
        while (device_.hold_builds) nap();
        --device_.building;
        if (device_.gone) throw Error("There is no OpenCL device.");
        if (job.transfer.output == Strategy::gl) throw Error("There is no GL context.");
        const int device = job.transfer.device == "1" ? 1 : 0;
        if (std::exchange(route_.device.index, device) != device || job.recipe != job_.recipe) {
            fixed_reference_ = fixed_reference_of(job.recipe);
            restart_history();
            restart_baseline();
        }
        job_ = job;
        slots_ = SlotPool::in_host_memory(job.capture_slots + max_in_flight, job.recipe.source.bytes());
        values_ = Image(job.recipe.result_format());
        rendered_ = Image(FrameFormat{values_.format.size, {PixelType::rgb8, 8}});
        pictures_ = SlotPool::in_host_memory(max_pictures_held + 1, rendered_.bytes.size());
    }

    void restart_history() override {
        expect_idle();
        raw_.clear();
        averaged_.clear();
        last_.reset();
        if (std::ssize(baseline_) < job_.recipe.reference.count) baseline_.clear();
    }
    void restart_baseline() override { expect_idle(), baseline_.clear(); }
    void upload_baseline(const ImageView& baseline) override {
        expect_idle();
        baseline_.assign(job_.recipe.reference.count, baseline.grey(0));
    }
    Image download_baseline() override {
        EXPECT_EQ(std::ssize(baseline_), job_.recipe.baseline_frames());
        Image baseline(job_.recipe.result_format());
        std::ranges::fill(baseline.samples<float>(),
                          static_cast<float>(mean_of_last(baseline_, job_.recipe.reference.count)));
        return baseline;
    }
    void restart_template() override { expect_idle(); }
    void upload_template(const ImageView& /*image*/) override { expect_idle(); }
    std::vector<Shift> match_channels(const Job& /*job*/, const Image& /*set*/,
                                      int /*max_shift_px*/) override {
        return {};
    }
    Image download_template() override { return {}; }
    void retake_contrast() override { expect_idle(); }
    std::optional<FrameResult> redraw(const Extras& extras) override {
        expect_idle();
        return last_ ? std::optional(result_of(*last_, extras)) : std::nullopt;
    }
    std::vector<RouteTrial> compare_routes(const TrialProgress& progress) override {
        expect_idle();
        progress(1, 2);
        return {{route_}};
    }
    std::shared_ptr<SlotPool> slots() const override { return slots_; }
    const Route& route() const override { return route_; }
    int in_flight() const override { return static_cast<int>(flights_.size()); }
    std::vector<DeviceInfo> devices() override { return {route_.device}; }

    void submit(SharedFrame frame, const Extras& extras) override {
        EXPECT_LT(in_flight(), max_in_flight);
        ASSERT_EQ(frame.slot.bytes().size(), job_.recipe.source.bytes());
        last_ = compute(ImageView{job_.recipe.source, frame.slot.bytes()}.grey(0), frame.stamp);
        if (!frame.slot.is_from(*slots_)) ++device_.foreign_frames, frame.slot = {};
        flights_.push_back({*last_, extras, std::move(frame.slot)});
        device_.most_in_flight = std::max<int>(device_.most_in_flight, in_flight());
    }

    FrameResult wait_for_result() override {
        while (device_.hold_results) nap();
        const Flight flight = std::move(flights_.front());
        flights_.pop_front();
        if (flight.outcome.stamp.number == device_.fails_at) {
            device_.fails_at = -1;
            throw DeviceError("The device was reset.");
        }
        return result_of(flight.outcome, flight.extras);
    }

private:
    struct Outcome {
        FrameStamp stamp;
        double value = 0;
        bool baseline_pending = false;
    };
    struct Flight {
        Outcome outcome;
        Extras extras;
        SharedSlot slot;
    };

    void expect_idle() const {
        EXPECT_EQ(in_flight(), 0);
        EXPECT_EQ(owner_, std::this_thread::get_id());
    }

    Outcome compute(double raw, const FrameStamp& stamp) {
        raw_.push_back(raw);
        const double value = mean_of_last(raw_, job_.recipe.average);
        const Reference& reference = job_.recipe.reference;
        double base = 0;
        if (reference.kind == Reference::Kind::first) {
            if (std::ssize(baseline_) < reference.count) baseline_.push_back(value);
            base = mean_of_last(baseline_, reference.count);
        } else if (reference.image || reference.frames) {
            base = fixed_reference_;
        } else if (averaged_.empty()) {
            base = value;
        } else if (reference.kind == Reference::Kind::mean) {
            base = mean_of_last(averaged_, reference.count);
        } else {
            base = averaged_[std::max<std::ptrdiff_t>(0, std::ssize(averaged_) - reference.count)];
        }
        averaged_.push_back(value);
        return {stamp, info_of(job_.recipe.operation).uses_reference ? value - base : value,
                reference.kind == Reference::Kind::first && std::ssize(baseline_) < reference.count};
    }

    FrameResult result_of(const Outcome& outcome, const Extras& extras) {
        FrameResult result{{.stamp = outcome.stamp,
                            .format = values_.format,
                            .channels = {{{.mean = outcome.value}}},
                            .range = job_.display.range,
                            .baseline_pending = outcome.baseline_pending,
                            .rois = std::vector(job_.masks.size(), RoiMeans{outcome.value, outcome.value})},
                           {.result = {values_.format.size}, .lease = pictures_->try_take().value()}};
        for (const Point at : extras.probes)
            result.measurements.probes.push_back({at, {static_cast<float>(outcome.value)}});
        result.measurements.times.latency = Clock::now() - outcome.stamp.arrival;
        if (values_.format.pixel.type == PixelType::mono16) {
            std::ranges::fill(values_.samples<std::uint16_t>(),
                              static_cast<std::uint16_t>(std::abs(outcome.value)));
        }
        if (extras.values) result.values = values_.view();
        if (extras.rendered) result.planes = result.rendered.emplace(rendered_.view()).bytes;
        return result;
    }

    FakeDevice& device_;
    std::thread::id owner_ = std::this_thread::get_id();
    Route route_{{.name = "fake device"}};
    Job job_;
    std::shared_ptr<SlotPool> slots_;
    std::shared_ptr<SlotPool> pictures_;
    Image values_;
    Image rendered_;
    std::vector<double> raw_;
    std::vector<double> averaged_;
    std::vector<double> baseline_;
    double fixed_reference_ = 0;
    std::optional<Outcome> last_;
    std::deque<Flight> flights_;
};

}  // namespace

std::unique_ptr<Source> open_fake(const std::shared_ptr<FakeWorld>& world, const SourceSettings& settings) {
    if (settings.location == "hangs") hang_while_told(*world);
    if (settings.location != "file" && settings.location != "camera")
        throw Error("Cannot open " + settings.location + ".");
    if (settings.gain > 10) throw Error("The camera refuses that gain.");
    ++world->opened;
    return std::make_unique<FakeSource>(world, settings.location == "camera");
}

std::unique_ptr<Pipeline> make_fake_pipeline(FakeDevice& device) {
    return std::make_unique<FakePipeline>(device);
}

}  // namespace ringscope::test
