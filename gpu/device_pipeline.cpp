#include "gpu/device_pipeline.h"

#include <algorithm>

#include "gpu/memory_check.h"
#include "gpu/open_pipeline.h"
#include "gpu/routes/choose_device.h"
#include "gpu/routes/choose_route.h"
#include "gpu/steps/matcher.h"
#include "gpu/steps/read_reference.h"

namespace ringscope::gpu {
namespace {

UploadPlan upload_plan(const Job& job, const Route& route) {
    return {job.recipe.source, job.recipe.uploaded_crop(), route.crop_copy,
            static_cast<std::size_t>(job.capture_slots + Pipeline::max_in_flight),
            raw_frames_needed(job.recipe) + Pipeline::max_in_flight};
}

StageTimes times_before_output(const StageLogs& logs, const FrameStamp& stamp) {
    StageTimes times{.capture = stamp.capture,
                     .upload = logs.upload.duration(),
                     .kernel = logs.operate.duration(),
                     .output = logs.summary.duration() + logs.reads.duration()};
    if (!logs.lut.empty()) {
        times.operate = times.kernel;
        times.lut = logs.lut.duration();
        times.histogram = logs.histogram.duration();
        times.kernel += *times.lut + *times.histogram;
    }

    return times;
}

bool same_frames(const Recipe& a, const Recipe& b) {
    return a.source == b.source && a.uploaded_crop() == b.uploaded_crop();
}

bool same_strategies(const TransferSettings& a, const TransferSettings& b) {
    return a.upload == b.upload && a.output == b.output && a.crop_copy == b.crop_copy;
}

/// A long window may fill the device, so the old one goes first. After that there is no last job to keep.
void replace_chain(std::optional<SetChain>& chain, Device& device, const Recipe& recipe,
                   const References& reference) try {
    chain.reset();
    chain.emplace(device, recipe, reference);
} catch (const std::runtime_error& error) {
    throw DeviceError(error.what());
}

}  // namespace

std::unique_ptr<Pipeline> open_pipeline(std::shared_ptr<GlShare> gl) {
    return std::make_unique<DevicePipeline>(std::make_shared<DeviceSet>(std::move(gl)));
}

DevicePipeline::~DevicePipeline() {
    if (device_ != nullptr) device_->abandon_work();
}

Route DevicePipeline::route_for(const Job& job) {
    if (!job_ || !same_frames(job_->recipe, job.recipe) || job_->transfer.device != job.transfer.device ||
        job_->goal != job.goal || workload_of(job_->recipe) != workload_of(job.recipe)) {
        return choose_device_and_route(devices_, job);
    }
    if (same_strategies(job_->transfer, job.transfer)) return route_;
    // Another device would restart the history, which a change of strategy must not do.
    Job here = job;
    if (why_not(route_.device.uploads, job.transfer.upload).empty() &&
        why_not(route_.device.outputs, job.transfer.output).empty()) {
        here.transfer.device = std::to_string(route_.device.index);
    }
    return choose_route(devices_, here);
}

void DevicePipeline::configure(const Job& job) try {
    const Route route = route_for(job);
    Device& device = devices_->open(route.device);
    const std::size_t spare_bytes = check_memory(device, job, &device == device_ ? &*job_ : nullptr);
    const bool starts_anew = &device != device_ || job.recipe != job_->recipe;
    if (job_) transfers_.trim(*upload_, *output_, spare_bytes);
    rebuild_parts(job, route, device);
    transfers_.trim(*upload_, *output_, spare_bytes);
    if (!upload_->lends_slots()) ring_->resize(plan_.ring_frames);
    trim_ring();
    upload_->recycle(true);
    if (starts_anew) warm_up();
} catch (const cl::Error& error) {
    throw device_error(error);
}

// Whatever can fail is made first, beside what is in use, and then takes its place.
void DevicePipeline::rebuild_parts(const Job& job, const Route& route, Device& device) {
    const bool new_device = &device != device_;
    const bool new_ring = new_device || !same_frames(job_->recipe, job.recipe);
    const bool new_recipe = new_ring || job.recipe != job_->recipe;
    const UploadPlan plan = upload_plan(job, route);
    const PictureLayout layout(job);

    auto ring = new_ring ? std::make_shared<DeviceRing>(device, job.recipe.uploaded_format()) : ring_;
    Upload& upload = transfers_.upload(route.upload, device, ring, plan);
    Output& output = transfers_.output(route.output, device, layout.bytes);
    const References reference = new_recipe ? read_reference(device, job.recipe) : References();
    auto presenter = new_recipe ? make_set_presenter(device, job.recipe) : nullptr;
    (presenter ? presenter : presenter_)->configure(job, route);

    if (new_recipe) {
        history_.clear();
        history_length_ = raw_frames_needed(job.recipe);
        replace_chain(chain_, device, job.recipe, reference);
    } else if (&upload != upload_ && upload_->lends_slots()) {
        move_history_to_ring();
    }
    if (new_device) flights_ = {};
    upload_ = &upload;
    output_ = &output;
    ring_ = std::move(ring);
    if (presenter) presenter_ = std::move(presenter);
    device_ = &device;
    job_ = job;
    route_ = route;
    plan_ = plan;
    layout_ = layout;
}

// Drivers finish compiling a kernel at its first launch, which would hold up real frames for a second.
void DevicePipeline::warm_up() {
    std::optional<FrameLease> slot = upload_->slots()->try_take();
    if (!slot) return;
    std::fill(slot->bytes().begin(), slot->bytes().end(), std::byte{0});
    submit(Frame{std::move(*slot)}, {});
    wait_for_result();
    restart_history();
    restart_baseline();
    restart_template();
    retake_contrast();
}

// Slots that are themselves the ring leave the real one idle. A short one is kept for the next switch.
void DevicePipeline::trim_ring() {
    constexpr std::size_t max_idle_bytes = std::size_t{256} << 20;
    if (!upload_->lends_slots()) return;
    const bool is_short = plan_.ring_frames * buffer_bytes(ring_->format()) <= max_idle_bytes;
    ring_->shrink_to(is_short ? plan_.ring_frames : 0);
}

void DevicePipeline::move_history_to_ring() {
    for (DeviceFrame& frame : history_) {
        DeviceFrame moved = ring_->take();
        device_->compute_queue().enqueueCopyBuffer(*frame, *moved, 0, 0, ring_->format().bytes());
        frame = std::move(moved);
    }
    device_->compute_queue().finish();
    // These planes are the raw frames themselves, and finding them again queues nothing.
    EventLog unused;
    if (job_->recipe.keeps_type() && !job_->recipe.merges() && !history_.empty()) run_steps(unused);
}

void DevicePipeline::restart_history() try {
    if (!job_) return;
    history_.clear();
    chain_->restart_history();
    upload_->recycle(true);
} catch (const cl::Error& error) {
    throw device_error(error);
}

void DevicePipeline::restart_baseline() {
    if (job_) chain_->restart_baseline();
}

void DevicePipeline::retake_contrast() {
    if (job_) presenter_->retake_contrast();
}

void DevicePipeline::submit(SharedFrame frame, const Extras& extras) try {
    Flight& flight = next_flight(frame.stamp);
    upload(std::move(frame.slot), flight);
    run_steps(flight.logs.operate);
    present(extras, flight);
    upload_->recycle(false);
} catch (const cl::Error& error) {
    throw device_error(error);
}

std::optional<FrameResult> DevicePipeline::redraw(const Extras& extras) try {
    if (history_.empty()) return std::nullopt;
    FrameStamp stamp = stamp_;
    stamp.arrival = Clock::now();
    present(extras, next_flight(stamp));
    return wait_for_result();
} catch (const cl::Error& error) {
    throw device_error(error);
}

Flight& DevicePipeline::next_flight(const FrameStamp& stamp) {
    if (in_flight() == max_in_flight) throw std::logic_error("a frame was submitted to a full pipeline");
    Flight& flight = flights_[started_++ % max_in_flight];
    stamp_ = stamp;
    flight.result = {{.stamp = stamp, .upload = route_.upload, .output = route_.output},
                     {layout_->result, layout_->raw}};
    return flight;
}

void DevicePipeline::upload(SharedSlot slot, Flight& flight) {
    EventLog& log = flight.logs.upload;
    const SlotPool& pool = *upload_->slots();
    if (slot.is_from(pool) && (pool.stays_readable() || !slot.is_shared())) {
        flight.uploaded = upload_->upload(std::move(slot), log);
        trim_ring();
    } else {  // Others may be reading this memory, so it is not packed in place.
        packed_.resize(plan_.packs() ? ring_->format().bytes() : 0);
        const auto bytes = pack_if_planned(plan_, slot.bytes(), packed_, log);
        flight.uploaded = {write_to_ring(*device_, *ring_, plan_, bytes, true, log)};
        flight.result.measurements.upload = Strategy::copy;
    }
    if (flight.uploaded.unfetched() != nullptr && !kernel_can_fetch()) {
        copy_from_slot(*device_, plan_, flight.uploaded.unfetched, *flight.uploaded.frame, log);
        flight.uploaded.unfetched = {};
    }
    if (!log.empty()) {
        device_->upload_queue().flush();
        device_->launch_after(log.last());
    }

    history_.push_back(flight.uploaded.frame);
    if (history_.size() > history_length_) {
        flight.retired = std::move(history_.front());
        history_.pop_front();
    }
}

// A first frame is its own reference, which the kernel cannot read while it fills it.
bool DevicePipeline::kernel_can_fetch() const {
    return !plan_.copies_rect() && !history_.empty() && presenter_->can_fetch();
}

void DevicePipeline::run_steps(EventLog& log) {
    chain_->run(job_->recipe.source.pixel.type, {history_, stamp_, log});
}

void DevicePipeline::present(const Extras& extras, Flight& flight) {
    Picture& picture = flight.result.picture;
    StageLogs& logs = flight.logs;
    const cl::Buffer& image = output_->begin(picture, logs.output);
    presenter_->render(history_, *chain_, image, extras, flight);
    const cl::Event rendered = logs.rendered();
    flight.wants_rendered = extras.rendered;
    if (extras.rendered && picture.gl_buffer)
        flight.rendered.download(*device_, image, layout_->bytes, logs.reads);
    presenter_->measure(*chain_, extras, flight);
    const Planes& matched = chain_->planes().front();
    if (job_->recipe.motion)
        flight.shift.download(*device_, matched.shift, sizeof(kernels::Match), logs.reads);
    flight.result.measurements.template_pending = matched.template_pending;
    output_->download(picture, rendered, logs.output);
    device_->compute_queue().flush();
}

FrameResult DevicePipeline::wait_for_result() try {
    Flight& flight = flights_[finished_ % max_in_flight];
    FrameResult& result = flight.result;
    StageLogs& logs = flight.logs;
    device_->wait_for(logs.summary.last(), usual_summary_wait_);
    if (!logs.reads.empty()) device_->wait_for(logs.reads.last());
    // All that can be done while the picture is still on its way.
    presenter_->decode(flight);
    if (job_->recipe.motion)
        result.measurements.shift = decode_shift(flight.shift.as<kernels::Match>().front());
    StageTimes& times = result.measurements.times = times_before_output(logs, result.measurements.stamp);
    if (!logs.output.empty()) device_->wait_for(logs.output.last(), usual_output_wait_);
    output_->finish(result.picture, logs.output);
    if (flight.wants_rendered) {
        const FrameFormat format{layout_->result.size, PixelFormat::full(PixelType::rgb8)};
        result.planes = result.picture.gl_buffer ? flight.rendered.bytes() : result.picture.lease.bytes();
        result.rendered = {format, result.planes.first(format.bytes())};
    }
    times.in_kernel = {flight.uploaded.unfetched() != nullptr,
                       result.measurements.output == Strategy::direct};
    times.output += logs.output.duration();
    times.latency = Clock::now() - result.measurements.stamp.arrival;
    times.wait = std::max(Milliseconds{}, times.latency - times.upload - times.kernel - times.output);

    ++finished_;
    logs = {};
    flight.uploaded = {};
    flight.retired = {};
    upload_->recycle(in_flight() == 0);
    transfers_.free_retired_pools();
    return std::move(result);
} catch (const cl::Error& error) {
    throw device_error(error);
}

std::vector<RouteTrial> DevicePipeline::compare_routes(const TrialProgress& progress) try {
    return gpu::compare_routes(devices_, job_->recipe, progress);
} catch (const cl::Error& error) {
    throw device_error(error);
}

std::vector<DeviceInfo> DevicePipeline::devices() try {
    return devices_->infos();
} catch (const cl::Error& error) {
    throw device_error(error);
}

}  // namespace ringscope::gpu
