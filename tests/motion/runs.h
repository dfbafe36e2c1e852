#pragma once

#include <gtest/gtest.h>
#include <spdlog/spdlog.h>

#include <map>
#include <mutex>

#include "core/experiment/run_file.h"
#include "core/settings/option_table.h"
#include "gpu/open_pipeline.h"

namespace ringscope::test {

/// What motion correction decides about a frame.
struct FrameNumbers {
    std::optional<Shift> shift;
    Statistics statistics;
    bool operator==(const FrameNumbers&) const = default;

    static FrameNumbers of(const Measurements& frame) {
        return {frame.shift, frame.channels.at(0).statistics};
    }
};

/// The numbers of each frame, by its number.
class NumberSink final : public Sink {
public:
    void take(FrameResult& result) override {
        const std::scoped_lock lock(mutex_);
        frames_[result.measurements.stamp.number] = FrameNumbers::of(result.measurements);
    }
    std::map<std::int64_t, FrameNumbers> frames() const {
        const std::scoped_lock lock(mutex_);
        return frames_;
    }

private:
    mutable std::mutex mutex_;
    std::map<std::int64_t, FrameNumbers> frames_;
};

inline StreamSetup real_setup() {
    spdlog::set_level(spdlog::level::off);
    return {.make_pipeline = [] { return gpu::open_pipeline(); },
            .recorder_memory_bytes = std::size_t{64} << 20};
}

/// With nothing left to trials.
inline Settings motion_settings_with(const OptionValues& values) {
    const OptionValues plain{
        {"motion", "rigid"}, {"device", "0"}, {"upload", "copy"}, {"output", "copy"}, {"crop-copy", "pack"}};
    return with_options(with_options({}, plain), values);
}

struct WholeRun {
    std::map<std::int64_t, FrameNumbers> frames;
    std::string said;  ///< Every notice.

    bool says(std::string_view words) const { return said.find(words) != std::string::npos; }
};

inline WholeRun run_whole(const Settings& settings, const ExportRequest& exports = {},
                          const std::optional<RecordingOptions>& recording = {}) {
    const auto sink = std::make_shared<NumberSink>();
    WholeRun run;
    run_file({settings, exports, recording, sink}, real_setup(),
             [&](const StreamStatus&, const std::vector<Notice>& notices) {
                 for (const Notice& notice : notices) run.said += notice.text + '\n';
                 return true;
             });
    run.frames = sink->frames();
    return run;
}

}  // namespace ringscope::test
