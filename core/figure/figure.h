#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/exports/provenance.h"
#include "core/figure/colouring.h"
#include "core/files/output_path.h"
#include "core/pipeline/projections.h"
#include "core/recording/recording.h"
#include "core/traces/trace_set.h"

namespace ringscope {

/// All that a figure shows: a projection with its ROIs, beside their traces.
struct Figure {
    /// Whose a trace is.
    struct Owner {
        std::optional<std::size_t> roi;  ///< Into `rois`. Empty for the whole frame.
        std::size_t channel = 0;
    };

    std::string image_title;
    std::vector<ColouredImage> layers;    ///< One, or one for each merged channel.
    std::optional<double> pixel_size_um;  ///< A pixel's width.
    double pixel_aspect = 1;
    std::vector<Roi> rois;           ///< They are numbered from 1.
    TraceSet set;                    ///< Only the traces to show.
    std::vector<Owner> owners;       ///< One for each of them.
    bool traces_share_zero = false;  ///< As dF/F does, and intensities do not.
    std::vector<Marker> markers;
};

/// The projection that a figure has under these settings.
ProjectionKind figure_projection(const Settings& settings);

/// Throws UsageError if the settings ask for the trace of an ROI that they do not have.
void check_figure_rois(const Settings& settings);

/// From a run's projections, which must have a frame, and its traces. Throws Error.
Figure compose_figure(const Provenance& provenance, const Projections& projections, TraceSet set,
                      std::vector<Marker> markers);

/// The bytes of a PNG if `name` ends in .png, and otherwise of a PDF. Throws Error.
std::string draw_figure(const Figure& figure, const std::filesystem::path& name);

/// The file appears whole or not at all. Throws Error.
void save_figure(const OutputPath& path, bool overwrite, const Figure& figure);

}  // namespace ringscope
