#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/contrast.h"
#include "core/base/error.h"
#include "core/exports/tables.h"
#include "core/figure/figure.h"
#include "core/figure/scales.h"
#include "core/replay/replay.h"
#include "core/settings/merged_channels.h"
#include "core/settings/per_channel.h"
#include "core/traces/chosen_traces.h"
#include "core/traces/trace_rois.h"

namespace ringscope {
namespace {

std::string projection_title(ProjectionKind kind, const Projections& projections, const TraceSet& set) {
    constexpr std::array<std::string_view, projection_names.size()> titles{
        "Mean of", "Maximum of", "Standard deviation of", "Local correlation over", "Mean of"};
    if (projections.frames == 1 && kind != ProjectionKind::std && kind != ProjectionKind::correlation)
        return fmt::format("Frame {}", projections.first_frame);
    const std::string_view title = titles.at(static_cast<std::size_t>(kind));
    if (projections.frames == std::ssize(set.frames))
        return fmt::format("{} {} frames", title, projections.frames);
    return fmt::format("{} frames {}–{}", title, projections.first_frame, projections.last_frame);
}

Range projection_contrast(const Image& values, bool about_zero) {
    const auto samples = values.view().samples<float>();
    const auto number = std::ranges::find_if(samples, [](float value) { return std::isfinite(value); });
    const double level = number == samples.end() ? 0 : *number;
    Range range = auto_contrast(values.view()).value_or(Range{level, level + 1});
    if (about_zero) {
        const double furthest = std::max(-range.lo, range.hi);
        range = {-furthest, furthest};
    }
    return rounded_outwards(range);
}

// The view's range and colours are for the result's own values, and say nothing about any others.
ColouredImage projection_layer(const Settings& settings, const Projections& projections,
                               std::size_t channel) {
    const ProjectionKind kind = figure_projection(settings);
    const OperationInfo& operation = info_of(settings.process.operation);
    const bool is_input = kind == ProjectionKind::input_mean;
    const bool is_like_view =
        is_input ? !operation.transforms : kind == ProjectionKind::mean || kind == ProjectionKind::max;
    const bool is_merged = projections.channels.size() > 1;
    const DisplaySettings display = display_of(settings, static_cast<int>(channel));

    ColouredImage layer{projections.of(kind, channel), {.label = quantity_of(settings, channel, is_input)}};
    if (layer.values.bytes.empty())
        throw Error(fmt::format("Cannot make the figure: its {} was chosen after the export had begun.",
                                name_of(kind)));
    if (kind == ProjectionKind::correlation)
        layer.key.label = is_merged ? fmt::format("Channel {}", channel) : "Correlation";
    if (is_like_view || is_merged) layer.key.colours = colours_of(settings, static_cast<int>(channel));
    if (is_like_view) layer.key.colours = with_gamma(layer.key.colours, display.gamma);
    layer.key.range =
        is_like_view && display.range_mode == RangeMode::fixed
            ? display.range
            : projection_contrast(layer.values, is_like_view && operation.is_signed && !is_merged);
    return layer;
}

/// The background's own trace is zero, or noise divided by nearly zero.
bool figure_has_trace(const Settings& settings, const std::vector<Roi>& rois, std::size_t roi) {
    const std::vector<int>& chosen = settings.pictures.figure_rois;
    if (!chosen.empty()) return std::ranges::binary_search(chosen, static_cast<int>(roi) + 1);
    return rois.size() == 1 || roi != background_index(settings.process, rois);
}

}  // namespace

ProjectionKind figure_projection(const Settings& settings) {
    switch (settings.pictures.figure_image) {
        case FigureImage::mean: return ProjectionKind::mean;
        case FigureImage::max: return ProjectionKind::max;
        case FigureImage::std: return ProjectionKind::std;
        case FigureImage::correlation: return ProjectionKind::correlation;
        case FigureImage::tissue: break;
    }
    // Under laser light the vessels show in the contrast, and hardly in the brightness.
    return info_of(settings.process.operation).needs_speckle ? ProjectionKind::mean
                                                             : ProjectionKind::input_mean;
}

void check_figure_rois(const Settings& settings) {
    const std::vector<int>& chosen = settings.pictures.figure_rois;
    const auto count = std::ssize(traced_rois(settings));
    if (chosen.empty() || chosen.back() <= count) return;
    throw UsageError(fmt::format("--figure-rois names ROI {}, and there {}.", chosen.back(),
                                 count == 0   ? "are no ROIs"
                                 : count == 1 ? "is only one"
                                              : fmt::format("are only {}", count)));
}

Figure compose_figure(const Provenance& provenance, const Projections& projections, TraceSet set,
                      std::vector<Marker> markers) {
    const Settings& settings = provenance.settings;
    Figure figure{.image_title = projection_title(figure_projection(settings), projections, set),
                  .pixel_size_um = result_pixel_size_um(provenance),
                  .pixel_aspect = provenance.source.pixel_aspect,
                  .rois = traced_rois(settings),
                  .traces_share_zero = info_of(settings.process.operation).is_signed,
                  .markers = std::move(markers)};
    const std::set<int>& hidden = settings.display.hidden_channels;
    for (std::size_t channel = 0; channel < projections.channels.size(); ++channel) {
        if (hidden.size() >= projections.channels.size() || !hidden.contains(static_cast<int>(channel)))
            figure.layers.push_back(projection_layer(settings, projections, channel));
    }

    const auto channels = static_cast<std::size_t>(merged_channels(settings));
    const std::vector<Roi> all = all_trace_rois(settings);
    std::vector<Roi> shown;
    for (std::size_t trace = 0; trace < all.size(); ++trace) {
        const auto roi = figure.rois.empty() ? std::nullopt : std::optional(trace / channels);
        if (roi && !figure_has_trace(settings, figure.rois, *roi)) continue;
        shown.push_back(all[trace]);
        figure.owners.push_back({roi, trace % channels});
    }
    figure.set = with_traces_of(std::move(set), shown);
    return figure;
}

}  // namespace ringscope
