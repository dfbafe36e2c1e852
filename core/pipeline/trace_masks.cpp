#include "core/pipeline/trace_masks.h"

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/rois/neuropil.h"
#include "core/rois/roi_mask.h"
#include "core/settings/option_table.h"
#include "core/traces/trace_rois.h"
#include "core/traces/trace_rules.h"

namespace ringscope {
namespace {

void check_trace_baseline(const Settings& settings, const SourceInfo& source,
                          std::vector<std::string>& notices) {
    const std::optional<TraceBaseline> baseline = baseline_in_use(settings);
    if (settings.traces.baseline && !baseline)
        notices.emplace_back("--baseline has no effect here. It acts on the traces of dF/F and of flow.");
    if (!baseline) return;
    if (baseline->kind == TraceBaseline::Kind::centred && source.live) {
        throw Error(
            fmt::format("The baseline {} needs later frames, so it is for files, and {} is live. Use a "
                        "running percentile.",
                        option_named("baseline").print(settings), source.name));
    }
    if (!source.frames || baseline->frames <= *source.frames) return;
    notices.push_back(fmt::format("The traces' baseline spans {} frames and {} has {}, so {}.",
                                  baseline->frames, source.name, *source.frames,
                                  baseline->kind == TraceBaseline::Kind::first
                                      ? "it is never complete"
                                      : "it is taken from fewer, and will not follow bleaching"));
}

void add_ring_notice(const std::vector<Roi>& rois, const std::vector<RoiMask>& masks,
                     const std::vector<RoiMask>& rings, std::vector<std::string>& notices) {
    std::vector<std::string_view> names;
    for (std::size_t i = 0; i < rois.size(); ++i) {
        if (rings[i].empty() && !masks[i].empty()) names.emplace_back(rois[i].name);
    }
    if (names.empty()) return;
    notices.push_back(fmt::format(
        "Other ROIs or the image's edge leave no neuropil around the ROI \"{}\"{}. Without it a trace cannot "
        "be "
        "corrected, and is empty.",
        names.front(), names.size() > 1 ? fmt::format(", nor around {} more", names.size() - 1) : ""));
}

}  // namespace

void TraceMasks::add_to(Job& job, Size size, const Settings& settings, const SourceInfo& source,
                        std::vector<std::string>& notices) {
    check_background(settings);
    check_trace_baseline(settings, source, notices);
    if (const auto background = background_index(settings.process, settings.rois)) {
        job.recipe.background = job.masks[*background];
        if (job.recipe.background->empty()) {
            throw Error(fmt::format("The background \"{}\" has no pixel inside the image.",
                                    settings.process.background));
        }
    }
    if (settings.rois.empty()) {
        const std::vector<Roi> whole = trace_rois(settings);
        if (whole.empty() || (!are_wanted && !settings.trigger.rule)) return;
        job.masks = {mask_of(whole.front(), size)};
        if (settings.traces.neuropil)
            notices.emplace_back(
                "--neuropil has no effect without ROIs, as nothing lies around the whole frame.");
        return;
    }
    if (!settings.traces.neuropil) return;
    if (job.masks != masks_ || size != size_) {
        rings_ = neuropil_rings(job.masks, size);
        masks_ = job.masks;
        size_ = size;
    }
    if (!takes_neuropil(settings)) {
        notices.emplace_back(
            "--neuropil is measured but not subtracted, because these traces are not made from brightness.");
    } else if (settings.traces.neuropil != 0) {
        add_ring_notice(settings.rois, masks_, rings_, notices);
    }
    job.masks.insert(job.masks.end(), rings_.begin(), rings_.end());
}

}  // namespace ringscope
