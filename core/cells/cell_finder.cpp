#include "core/cells/cell_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.h"
#include "core/cells/activity.h"
#include "core/cells/resting_cells.h"

namespace ringscope {
namespace {

// The heights, in standard deviations, that count as an evidence of 1.
constexpr double enough_activity = 6.8;
constexpr double enough_likeness_to_known_cells = 3.7;
constexpr double enough_likeness_to_drawn_cells = 4.8;
constexpr double least_cell_roundness = 0.5;

/// How long a calcium transient stays near its peak.
constexpr double transient_s = 0.3;
constexpr double assumed_fps = 30;

double evidence_needed(double sensitivity) {
    return std::exp2(1 - 2 * sensitivity);
}

struct CellCandidate {
    cells::Soma soma;
    double evidence = 0;
    bool is_active = false;
};

/// What is far smaller than the diameter is less likely a cell.
double fit_of_size(const cells::Soma& soma, double diameter) {
    return std::pow(std::min(1.0, soma.radius / (0.42 * diameter)), 2);
}

/// A clean image shows every speck and neurite many standard deviations above its noise. So a cell also needs
/// a `share` of the contrast that the brighter cells have.
void doubt_the_faint(std::vector<CellCandidate>& candidates, std::vector<double> contrasts, double share) {
    for (const CellCandidate& candidate : candidates) {
        if (candidate.evidence >= 1) contrasts.push_back(candidate.soma.contrast);
    }
    if (contrasts.empty()) return;
    std::ranges::sort(contrasts);
    const double enough = share * contrasts[(contrasts.size() - 1) * 9 / 10];
    for (CellCandidate& candidate : candidates)
        candidate.evidence = std::min(candidate.evidence, candidate.soma.contrast / enough);
}

std::vector<CellCandidate> active_candidates(const cells::Activity& activity, double diameter) {
    std::vector<CellCandidate> candidates;
    cv::Mat1b taken(activity.mean().size(), 0);
    for (const cells::Seed& seed : activity.seeds(enough_activity * evidence_needed(1))) {
        if (taken(seed.at) != 0) continue;
        const cells::Soma soma = activity.grow(seed.at);
        if (soma.roundness < least_cell_roundness || soma.overlaps(taken)) continue;
        const double evidence = seed.height * soma.roundness * fit_of_size(soma, diameter) / enough_activity;
        candidates.push_back({soma, evidence, true});
        if (evidence >= 1) soma.draw(taken);
    }
    doubt_the_faint(candidates, {}, 0.05);
    return candidates;
}

std::vector<CellCandidate> resting_candidates(const cells::RestingCells& resting, double diameter,
                                              std::span<const cells::Soma> known) {
    const double enough =
        resting.has_learned() ? enough_likeness_to_known_cells : enough_likeness_to_drawn_cells;
    std::vector<CellCandidate> candidates;
    for (const cells::Seed& seed : resting.seeds(enough * evidence_needed(1))) {
        const cells::Soma soma = resting.grow(seed.at);
        if (soma.roundness < least_cell_roundness) continue;
        const double evidence =
            seed.height * std::sqrt(soma.roundness) * fit_of_size(soma, diameter) / enough;
        candidates.push_back({soma, evidence, false});
    }
    std::vector<double> contrasts;
    contrasts.reserve(known.size());
    for (const cells::Soma& soma : known) contrasts.push_back(resting.grow(soma.centre).contrast);
    doubt_the_faint(candidates, std::move(contrasts), 0.1);
    return candidates;
}

Size size_to_search(const Stretches& movie, double diameter_px) {
    if (movie.all().empty()) throw Error("No cells can be found, because there is no frame.");
    const Size size = movie.all().front().mean->format.size;
    if (diameter_px < CellSearch::least_diameter_px || diameter_px > std::min(size.width, size.height)) {
        throw Error(
            fmt::format("Cells of {} pixels cannot be found in an image of {}x{}. The diameter must be "
                        "from {} pixels to the image's shorter side.",
                        diameter_px, size.width, size.height, CellSearch::least_diameter_px));
    }
    return size;
}

}  // namespace

/// Large cells are sought on a smaller image, where they are 10 to 20 pixels across.
struct CellFinder::Evidence {
    Evidence(const Stretches& movie, double diameter_px, std::optional<double> fps)
        : size(size_to_search(movie, diameter_px)),
          shrink(std::max(1, static_cast<int>(diameter_px / 10))),
          diameter(diameter_px / shrink),
          activity(movie, shrink, diameter, transient_s * (fps > 0.0 ? *fps : assumed_fps)) {
        if (!activity.has_features())
            throw Error(
                "No cells can be found, because the image is featureless: its pixels are all equal or NaN.");
        candidates = active_candidates(activity, diameter);
        // Bright resting cells pass for rough tissue and hide faint ones, so they are set aside first.
        add_resting_cells(1.5);
        add_resting_cells(0);
        std::stable_sort(
            candidates.begin(), candidates.end(),
            [](const CellCandidate& a, const CellCandidate& b) { return a.evidence > b.evidence; });
    }

    void add_resting_cells(double least_evidence) {
        std::vector<cells::Soma> known;
        for (const CellCandidate& candidate : candidates) {
            if (candidate.evidence >= 1) known.push_back(candidate.soma);
        }
        resting.emplace(activity.mean(), activity.resolution(), diameter, known);
        for (const CellCandidate& candidate : resting_candidates(*resting, diameter, known)) {
            if (candidate.evidence >= least_evidence) candidates.push_back(candidate);
        }
    }

    /// To an eighth of a pixel, which an ROI file keeps exactly.
    Outline outline_of(const cells::Soma& soma) const {
        const auto coordinate = [&](double at, int end) {
            return std::clamp<double>(std::round((at + 0.5) * shrink * 8) / 8, 0, end);
        };
        Outline outline;
        outline.reserve(soma.edge.size());
        for (const cv::Point2d point : soma.edge)
            outline.push_back({coordinate(point.x, size.width), coordinate(point.y, size.height)});
        return outline;
    }

    Size size;
    int shrink;
    double diameter;
    cells::Activity activity;
    std::optional<cells::RestingCells> resting;
    std::vector<CellCandidate> candidates;
};

CellFinder::CellFinder(const Stretches& movie, double diameter_px, std::optional<double> fps)
    : evidence_(std::make_unique<const Evidence>(movie, diameter_px, fps)) {
    cv::Mat1b taken(evidence_->activity.mean().size(), 0);
    for (const CellCandidate& candidate : evidence_->candidates) {
        if (candidate.soma.overlaps(taken)) continue;
        candidate.soma.draw(taken);
        cells_.push_back({evidence_->outline_of(candidate.soma), candidate.evidence, candidate.is_active});
    }
    if (evidence_->activity.has_time()) return;
    caution_ = fmt::format(
        "With {} {} the movie is too short to show activity, so only the mean image was searched.",
        movie.frames(), movie.frames() == 1 ? "frame" : "frames");
}

CellFinder::~CellFinder() = default;

std::span<const FoundCell> CellFinder::cells(double sensitivity) const {
    const auto is_clear = [needed = evidence_needed(sensitivity)](const FoundCell& cell) {
        return cell.evidence >= needed;
    };
    return {cells_.begin(), std::partition_point(cells_.begin(), cells_.end(), is_clear)};
}

std::optional<Outline> CellFinder::grow(const Vertex& at) const {
    const Evidence& evidence = *evidence_;
    const cv::Point pixel(cvFloor(at.x / evidence.shrink), cvFloor(at.y / evidence.shrink));
    if (!pixel.inside({{}, evidence.activity.mean().size()})) return std::nullopt;
    if (evidence.activity.greatest_height(pixel) >= enough_activity * evidence_needed(1)) {
        const cells::Soma soma = evidence.activity.grow(pixel);
        const bool stays = cv::norm(soma.centre - cv::Point2d(pixel)) < evidence.diameter / 2;
        if (stays && soma.roundness >= least_cell_roundness) return evidence.outline_of(soma);
    }
    return evidence.outline_of(evidence.resting->grow(pixel));
}

std::vector<Roi> cell_rois(std::span<const Outline> outlines, std::span<const Roi> others) {
    std::set<std::string> taken;
    for (const Roi& roi : others) taken.insert(roi.name);
    std::vector<Roi> rois;
    for (int number = 1; rois.size() < outlines.size(); ++number) {
        std::string name = "cell" + std::to_string(number);
        if (!taken.contains(name))
            rois.push_back({std::move(name), RoiShape::polygon, {outlines[rois.size()]}});
    }
    return rois;
}

}  // namespace ringscope
