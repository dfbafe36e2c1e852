#include "gpu/present/presenter.h"

#include <algorithm>
#include <utility>

#include "gpu/present/summary.h"
#include "gpu/steps/channel_frames.h"

namespace ringscope::gpu {
namespace {

std::size_t plane_bytes(Size size) {
    return buffer_bytes({size, PixelFormat::full(PixelType::rgb8)});
}

/// Limits for a result that has been constant so far, or whose baseline is not complete.
Range resting_range(const Recipe& recipe) {
    const auto sensor = recipe.channel_count() == 1 ? recipe.source.pixel.sensor_range() : std::nullopt;
    return info_of(recipe.operation).resting_range(sensor.value_or(Range{0, 1}));
}

/// All raw pixels. The zeros between two channels are neither saturated nor changed.
FrameFormat inspected_format(const Recipe& recipe) {
    if (recipe.channel_count() == 1) return recipe.cropped_format();
    return {{static_cast<int>(channel_pitch(recipe)), recipe.channel_count()}, recipe.source.pixel};
}

}  // namespace

PictureLayout::PictureLayout(const Job& job)
    : result{job.recipe.result_format().size, 0}, bytes(plane_bytes(result.size)) {
    if (!job.display.side_by_side) return;
    raw = {job.recipe.cropped_format().size, bytes};
    bytes += plane_bytes(raw->size);
}

Presenter::Presenter(Device& device, const Recipe& recipe)
    : device_(device),
      recipe_(recipe),
      raw_format_(recipe.cropped_format()),
      format_(recipe.result_format()),
      contrast_(format_.pixel, info_of(recipe.operation).is_signed, resting_range(recipe)),
      raw_contrast_(raw_format_.pixel, false, resting_range({.source = recipe.source})),
      palette_(device, format_.pixel.type),
      raw_palette_(device, raw_format_.pixel.type),
      probes_(device, format_.size),
      values_(device.allocate(buffer_bytes(format_))) {}

Presenter::Kernels Presenter::compile(const Job& job, const Route& route) {
    const unsigned operate = kernels::step_operate | (recipe_.keeps_type() ? kernels::step_inspect : 0);
    const bool fused = job.transfer.kernels == KernelForm::fused;
    const unsigned steps = fused ? operate | kernels::step_colour | kernels::step_measure : operate;
    const bool fetches = route.upload == Strategy::direct && recipe_.keeps_type();
    const bool sends = route.output == Strategy::direct;
    Kernels made{.first = {device_, format_, steps, fetches, sends}, .fetches = fetches, .sends = sends};
    if (!fused) {
        made.colour.emplace(device_, format_, kernels::step_colour, false, sends);
        made.measure.emplace(device_, format_, kernels::step_measure);
    }
    if (!recipe_.keeps_type())
        made.inspect_raw.emplace(device_, inspected_format(recipe_), kernels::step_inspect);
    if (job.display.side_by_side)
        made.colour_raw.emplace(device_, raw_format_, kernels::step_colour, false, sends);
    if (job.display.mark_saturated && raw_format_.pixel.sensor_range()) {
        made.mark_saturated = &device_.kernel("mark_saturated");
    }
    return made;
}

void Presenter::configure(const Job& job, const Route& route) {
    const Kernels compiled = compile(job, route);
    const bool follows_words =
        job.display.range_mode == RangeMode::follow && bytes_per_pixel(format_.pixel.type) == 2;
    if (follows_words && !follower_) follower_.emplace(device_, format_.size);
    if (!rois_ || job.masks != masks_) {
        rois_ = std::make_unique<RoiSums>(device_, job.masks, recipe_);
        masks_ = job.masks;
    }
    kernels_ = compiled;
    const std::size_t bytes =
        summary_bytes(format_.pixel.type, compiled.measure.value_or(compiled.first).groups());
    if (std::exchange(counts_bytes_, bytes) != bytes) {
        for (cl::Buffer& counts : counts_) counts = device_.allocate(bytes);
    }
    if (const std::optional<Range> sensor = raw_format_.pixel.sensor_range()) {
        const auto highest = static_cast<int>(sensor->hi);
        saturation_level_ = std::min(job.display.saturation.value_or(highest), highest);
    }
    contrast_.set_display(job.display, job.follow_interval);
    palette_.set_colours(job.colours, job.display.gamma);
}

void Presenter::retake_contrast() {
    contrast_.retake();
    raw_contrast_.retake();
}

bool Presenter::can_fetch() const {
    const bool counts_first = contrast_.follows_on_device() && contrast_.follow_is_due();
    return kernels_->fetches && !contrast_.wants_values() && !counts_first;
}

void Presenter::clear(const cl::Buffer& counts) const {
    device_.compute_queue().enqueueFillBuffer(counts, cl_uint{0}, 0, sizeof(kernels::Counts));
}

void Presenter::find_limits(const RawHistory& raw, const Planes& planes, Flight& flight) {
    StageLogs& logs = flight.logs;
    // A pass of `follow` that has come due since can_fetch was asked is left to the next frame.
    const bool can_read = flight.uploaded.unfetched() == nullptr && !planes.baseline_pending;
    if (contrast_.follows_on_device()) {
        if (can_read && contrast_.follow_is_due()) {
            follower_->count(planes, logs.operate);
            contrast_.note_counted();
        }
        follower_->pick(counts_.front(), logs.operate);
    } else if (can_read && contrast_.wants_values()) {
        launch_first(raw, planes, {}, {}, contrast_.limits(), true, logs.operate);
        take_limits(contrast_, values_of(planes).buffer, format_, logs);
        clear(counts_.front());
        if (follower_) follower_->forget();
    }
}

void Presenter::render(const RawHistory& raw, const Planes& planes, const cl::Buffer& image,
                       const Extras& extras, Flight& flight) {
    StageLogs& logs = flight.logs;
    std::rotate(counts_.begin(), counts_.begin() + 1, counts_.end());
    find_limits(raw, planes, flight);
    flight.limits = contrast_.limits();

    const bool reads_values =
        extras.values || !extras.probes.empty() || !extras.projectors.empty() || rois_->needs_values();
    launch_first(raw, planes, flight.uploaded.unfetched, image, flight.limits,
                 reads_values || kernels_->colour, logs.operate);
    if (kernels_->colour) {
        kernels::FrameParams params = params_for(format_.pixel.type, flight.limits);
        params.by_mean = palette_.by_mean() ? 1 : 0;
        const FrameBuffers buffers{.input = values_of(planes).buffer,
                                   .colours = palette_.upload_if_changed(flight.limits),
                                   .image = image,
                                   .counts = counts_.front()};
        kernels_->measure->launch(buffers, params, logs.histogram);
        kernels_->colour->launch(buffers, params, logs.lut);
    }

    const Picture& picture = flight.result.picture;
    mark_saturated(*raw.back(), image, picture.result, recipe_.bin, recipe_.channel_count(), logs.paints());
    if (picture.raw && raw_contrast_.wants_values())
        take_limits(raw_contrast_, *raw.back(), raw_format_, logs);
    if (picture.raw) render_raw(*raw.back(), image, *picture.raw, logs.paints());
    if (kernels_->sends) {  // The picture has left by then, so nothing is gained by changing queues.
        flight.summary.download(device_, counts_.front(), counts_bytes_, logs.summary);
    } else {
        flight.summary.download_after(logs.rendered(), device_, counts_.front(), counts_bytes_, logs.summary);
    }
}

Plane Presenter::values_of(const Planes& planes) const {
    return planes.fused_op == kernels::op_copy ? planes.image : Plane{values_, format_.pixel.type};
}

void Presenter::launch_first(const RawHistory& raw, const Planes& planes, const cl::Buffer& slot,
                             const cl::Buffer& image, const Limits& limits, bool store_values,
                             EventLog& log) {
    const cl::Buffer& previous = *raw[raw.size() - std::min<std::size_t>(raw.size(), 2)];
    kernels::FrameParams params = params_for(format_.pixel.type, limits);
    params.op = planes.fused_op;
    params.store_values = store_values && planes.fused_op != kernels::op_copy ? 1 : 0;
    params.has_previous = raw.size() > 1 ? 1 : 0;
    params.by_mean = palette_.by_mean() ? 1 : 0;
    params.input_bias = bias_of(raw_format_.pixel.type);
    params.saturation = saturation_level_ + params.input_bias;
    if (kernels_->inspect_raw) {
        kernels_->inspect_raw->launch({.input = *raw.back(), .previous = previous, .counts = counts_.front()},
                                      params, log);
    }
    kernels_->first.launch({planes.image.buffer, planes.reference, previous,
                            palette_.upload_if_changed(limits), values_, image, counts_.front(), slot},
                           params, log);
}

// ImageJ's limits need double precision, which many GPUs lack, so this pass reads the values back.
void Presenter::take_limits(ContrastState& state, const cl::Buffer& from, const FrameFormat& format,
                            StageLogs& logs) {
    scratch_.download(device_, from, format.bytes(), logs.reads);
    device_.compute_queue().flush();
    device_.wait_for(logs.reads.last());
    const Clock::time_point start = Clock::now();
    state.take({format, scratch_.bytes()});
    logs.operate.add_host_time(Clock::now() - start);
}

void Presenter::render_raw(const cl::Buffer& raw, const cl::Buffer& image, const Picture::Plane& plane,
                           EventLog& log) {
    const Limits limits = raw_contrast_.limits();
    kernels::FrameParams params = params_for(raw_format_.pixel.type, limits);
    params.image_offset = plane.offset_bytes;
    params.by_mean = raw_palette_.by_mean() ? 1 : 0;
    kernels_->colour_raw->launch(
        {.input = raw, .colours = raw_palette_.upload_if_changed(limits), .image = image}, params, log);
    mark_saturated(raw, image, plane, 1, 1, log);
}

void Presenter::mark_saturated(const cl::Buffer& raw, const cl::Buffer& image, const Picture::Plane& plane,
                               int bin, int channels, EventLog& log) {
    Kernel* const kernel = kernels_->mark_saturated;
    if (kernel == nullptr) return;
    const auto pixels = static_cast<cl_uint>(plane.size.pixels());
    const auto pitch_bytes =
        static_cast<cl_uint>(channel_pitch(recipe_) * bytes_per_pixel(raw_format_.pixel.type));
    for (int channel = 0; channel < channels; ++channel) {
        device_.launch(*kernel, device_.groups_for(*kernel, pixels), log, raw, channel * pitch_bytes,
                       static_cast<cl_uint>(raw_format_.pixel.type), raw_format_.size.width, bin,
                       static_cast<float>(saturation_level_), packed(saturated_colour), pixels, image,
                       static_cast<cl_uint>(plane.offset_bytes));
    }
}

void Presenter::measure(const Planes& planes, const Extras& extras, Flight& flight) {
    StageLogs& logs = flight.logs;
    EventLog& launches = logs.measures();
    const Plane values = values_of(planes);
    Measurements& measurements = flight.result.measurements;
    measurements.format = format_;
    measurements.baseline_pending = planes.baseline_pending;
    projections_.add(extras.projectors, values, planes.input, measurements.stamp, launches, logs.reads);
    rois_->start(planes, values, flight.roi_sums, launches, logs.reads);
    measurements.probes =
        probes_.start(extras.probes, values, planes.input, flight.probes, launches, logs.reads);
    flight.wants_values = extras.values;
    if (extras.values) flight.values.download(device_, values.buffer, format_.bytes(), logs.reads);
    clear(counts_[1]);
}

void Presenter::decode(Flight& flight) {
    Measurements& measurements = flight.result.measurements;
    if (const std::optional<Range> followed = Follower::decode(flight.summary.bytes(), format_.pixel.type)) {
        flight.limits.lut = *followed;
        contrast_.adopt_followed(*followed);
    }
    decode_summary(flight.summary.bytes(), raw_format_.pixel.type, flight.limits, measurements);
    measurements.rois = rois_->decode(flight.roi_sums, measurements.baseline_pending);
    Probes::decode(flight.probes, measurements.probes);
    if (flight.wants_values) flight.result.values = {format_, flight.values.bytes()};
    contrast_.observe(measurements.channels.front().statistics);
}

}  // namespace ringscope::gpu
