#include "core/sources/demo/demo_source.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/sources/cameras/live_wait.h"
#include "core/sources/demo/scene.h"
#include "core/sources/demo/sensor.h"

namespace ringscope {
namespace {

constexpr FrameFormat default_demo_format{{1024, 768}, {PixelType::mono16, 12}};
constexpr double default_demo_fps = 30;
/// Like a camera's driver, the paced demo keeps this many frames for a late reader.
constexpr std::int64_t demo_backlog_frames = 4;

/// In the order of demo_listings.
constexpr std::array<std::unique_ptr<demo::Scene> (*)(Size), demo_listings.size()> scene_makers{
    demo::make_cells_scene,   demo::make_moving_cells_scene, demo::make_motion_scene,
    demo::make_beating_scene, demo::make_speckle_scene,      demo::make_focus_scene,
    demo::make_ratio_scene,   demo::make_interleaved_scene};

class DemoSource final : public Source {
public:
    DemoSource(SourceInfo info, std::unique_ptr<demo::Scene> scene)
        : info_(std::move(info)), scene_(std::move(scene)), sensor_(info_.format.pixel, scene_->tint()) {}

    const SourceInfo& info() const override { return info_; }
    void seek(std::int64_t frame) override { next_ = std::max<std::int64_t>(frame, 0); }

    ReadResult read(SlotSupply& slots, const std::stop_token& stop) override {
        FrameStamp stamp{.number = next_, .clock = SourceClock::nominal};
        if (info_.live) {
            if (!wait_for_next(stop)) return NoFrame{};
            stamp.lost_before = frames_missed();
            next_ += stamp.lost_before;
            stamp.number = delivered_++;
            stamp.camera_number = next_;
        }
        stamp.time = time_of(next_);
        FrameLease slot = slots.take();
        const auto started = Clock::now();
        sensor_.expose(scene_->illuminate(next_), next_, slot.bytes());
        ++next_;
        stamp.arrival = Clock::now();
        stamp.capture = stamp.arrival - started;
        return Frame{std::move(slot), stamp};
    }

private:
    Seconds time_of(std::int64_t frame) const { return Seconds(static_cast<double>(frame) / *info_.fps); }

    bool wait_for_next(const std::stop_token& stop) {
        const auto now = Clock::now();
        if (delivered_ == 0) start_ = now;
        const Seconds remaining = time_of(next_) - (now - start_);
        const auto nap = std::chrono::ceil<Clock::duration>(std::min<Seconds>(remaining, read_patience));
        return wait_until(now + nap, stop) && remaining <= read_patience;
    }

    std::int64_t frames_missed() const {
        if (delivered_ == 0) return 0;
        const auto newest = static_cast<std::int64_t>(Seconds(Clock::now() - start_).count() * *info_.fps);
        return newest - next_ > demo_backlog_frames ? newest - next_ : 0;
    }

    SourceInfo info_;
    std::unique_ptr<demo::Scene> scene_;
    demo::Sensor sensor_;
    Clock::time_point start_;
    std::int64_t next_ = 0;
    std::int64_t delivered_ = 0;
};

std::size_t demo_scene_index(const std::string& location) {
    if (location == "demo") return 0;
    std::string known;
    for (std::size_t i = 0; i < demo_listings.size(); ++i) {
        if (demo_listings[i].location == location) return i;
        known.append(i == 0 ? "" : ", ").append(demo_listings[i].location);
    }
    throw UsageError(fmt::format("There is no scene \"{}\". Choose one of {}.", location, known));
}

}  // namespace

bool is_demo_location(const std::string& location) {
    return location == "demo" || location.starts_with("demo:");
}

std::unique_ptr<Source> open_demo(const SourceSettings& settings, const std::stop_token& /*stop*/) {
    const std::size_t scene = demo_scene_index(settings.location);
    const Size asked = settings.size.value_or(default_demo_format.size);
    const Size size = checked_frame_size(asked.width, asked.height);
    const double fps = settings.fps.value_or(default_demo_fps);
    if (!(fps >= 0 && fps <= 1e6)) {
        throw UsageError(fmt::format("The demo cannot run at {} frames a second. Choose 0 to 1000000.", fps));
    }
    const bool paced = fps > 0;
    SourceInfo info{.name = std::string(demo_listings.at(scene).title),
                    .format = {size, settings.format.value_or(default_demo_format.pixel)},
                    .fps = paced ? fps : default_demo_fps,
                    .live = paced,
                    .seekable = !paced};
    return std::make_unique<DemoSource>(std::move(info), scene_makers.at(scene)(size));
}

}  // namespace ringscope
