#include <fmt/format.h>

#include "core/base/error.h"
#include "core/settings/limits.h"
#include "core/settings/option_set.h"

namespace ringscope {
namespace {

void check_source_settings(const SettingsCheck& check, const SourceSettings& source) {
    if (const auto size = source.size) {
        check.expect(size->width > 0 && size->height > 0 && size->pixels() <= max_frame_pixels, "size",
                     fmt::format("1 pixel to {} megapixels", max_frame_pixels / 1'000'000));
    }
    check.within("fps", source.fps, 0, 1e6);
    check.within("exposure", source.exposure_ms, 0.0001, 1e8);
    check.expect(source.channel.value_or(0) >= 0, "channel", "0 or more");
    check.expect(source.position.value_or(0) >= 0, "position", "0 or more");
    check.expect(source.plane.value_or(0) >= 0, "plane", "0 or more");
    check.expect(source.frames.value_or(1) >= 1, "frames", "1 or more");
    check.expect(source.pixel_size_um.value_or(1) > 0, "pixel-size", "more than 0");
    check.expect(source.frame_interval_s.value_or(1) > 0, "frame-interval", "more than 0");
}

void check_reference_settings(const SettingsCheck& check, const ReferenceSettings& reference) {
    check.expect(reference_length.allows(reference.count), "reference",
                 reference_length.expected() + " frames");
    check.expect(reference.first_frame >= 0 && reference.first_frame <= reference.last_frame, "reference",
                 "a first frame from 0, and a last one that is not before it");
}

void check_process_settings(const SettingsCheck& check, const ProcessSettings& process) {
    if (const auto crop = process.crop) {
        check.expect(crop->x >= 0 && crop->y >= 0 && crop->width > 0 && crop->height > 0, "crop",
                     "a corner from 0,0 and a size from 1x1");
    }
    if (process.offset && !process.dark_file.empty()) {
        throw UsageError("--dark and --offset both give the dark level. Use one of them.");
    }
    check.within("offset", process.offset, -1e30, 1e30);
    check.allowed("bin", process.bin, bin_side);
    if (const auto filter = process.filter) check.allowed("filter", filter->value, *filter->info->parameter);
    check.allowed("average", process.average, *average_step.parameter);
    if (process.reference) check_reference_settings(check, *process.reference);
    // An operation with no window ignores one, which is then held to the widest limits.
    if (process.window)
        check.allowed("window", *process.window,
                      info_of(process.operation).parameter.value_or(temporal_window));
}

void check_display_settings(const SettingsCheck& check, const DisplaySettings& display) {
    constexpr std::string_view in_order = "the lower limit first";
    if (display.range_mode == RangeMode::fixed)
        check.expect(display.range.lo <= display.range.hi, "range", in_order);
    if (display.threshold_mode == ThresholdMode::fixed) {
        check.expect(display.threshold.lo <= display.threshold.hi, "threshold", in_order);
    }
    if (const auto bins = display.histogram_range) {
        check.expect(bins->lo < bins->hi, "histogram-range", "two different limits, the lower one first");
    }
    check.within("saturation", display.saturation, 1, 65'535);
    check.within("gamma", display.gamma, min_gamma, max_gamma);
}

}  // namespace

void check_basic_settings(const SettingsCheck& check, const Settings& settings) {
    check_source_settings(check, settings.source);
    check_process_settings(check, settings.process);
    check_display_settings(check, settings.display);
    check.expect(settings.transfer.upload != Strategy::gl, "upload",
                 "auto, copy, pinned, mapped, zero-copy or direct");
    if (settings.rois.size() > max_rois) {
        throw UsageError(
            fmt::format("There are {} ROIs and the limit is {}.", settings.rois.size(), max_rois));
    }
}

}  // namespace ringscope
