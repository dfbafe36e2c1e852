#include "core/engine/file_traces.h"

#include "core/base/error.h"

namespace ringscope {
namespace {

class TracingSlots final : public SlotSupply {
public:
    TracingSlots(Pipeline& pipeline, const Source& source, const FrameFormat& format)
        : pipeline_(pipeline), source_(source), format_(format) {}

    FrameLease take() override {
        if (source_.info().format != format_)
            throw Error("The traces were not saved: the file's frames change in size or type.");
        std::optional<FrameLease> slot = pipeline_.slots()->try_take();
        if (!slot) slot = SlotPool::in_host_memory(1, format_.bytes())->try_take();
        return std::move(slot).value();
    }

private:
    Pipeline& pipeline_;
    const Source& source_;
    FrameFormat format_;
};

}  // namespace

void trace_whole_file(Source& source, Pipeline& pipeline, Job job, TraceLog& log,
                      const std::stop_token& stop) {
    // Nobody sees the pictures, so they get no passes for contrast, and no GL.
    job.display = {.range_mode = RangeMode::fixed, .range = {0, 1}, .histogram_range = Range{0, 1}};
    if (job.transfer.output == Strategy::gl) job.transfer.output = Strategy::copy;
    pipeline.configure(job);
    TracingSlots slots(pipeline, source, job.recipe.source);
    const auto leave_in_flight = [&](int frames) {
        while (pipeline.in_flight() > frames) log.add(pipeline.wait_for_result().measurements);
    };
    while (!stop.stop_requested()) {
        ReadResult read = source.read(slots, stop);
        if (std::holds_alternative<EndOfSource>(read)) return leave_in_flight(0);
        auto* frame = std::get_if<Frame>(&read);
        if (frame == nullptr) continue;
        pipeline.submit(std::move(*frame), {});
        leave_in_flight(Pipeline::max_in_flight - 1);
    }
    throw Error("The traces were not saved: Ringscope quit before it had read the whole file.");
}

}  // namespace ringscope
