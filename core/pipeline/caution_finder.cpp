#include "core/pipeline/caution_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace ringscope {
namespace {

constexpr int baseline_grid_side = 16;
constexpr int frames_between_baseline_checks = 128;
/// A few dead or dark pixels are no reason for a caution.
constexpr double tolerated_dim_share = 0.01;
constexpr double tolerated_low_baseline_share = 0.05;

/// The mean of `value_at` over the pixels of the source that lie in the crop.
double mean_over_crop(const Recipe& recipe, const auto& value_at) {
    const Size frame = recipe.source.size;
    const Rect area = recipe.crop.value_or(Rect{0, 0, frame.width, frame.height});
    double sum = 0;
    for (int y = area.y; y < area.y + area.height; ++y) {
        for (int x = area.x; x < area.x + area.width; ++x)
            sum += value_at(static_cast<std::size_t>(y) * frame.width + x);
    }
    return sum / static_cast<double>(area.size().pixels());
}

double dark_level_at(const Recipe& recipe, std::size_t pixel) {
    return recipe.dark ? recipe.dark->view().grey(pixel) : recipe.offset.value_or(0);
}

std::string flat_caution(const Recipe& recipe) {
    if (!recipe.flat) return {};
    const ImageView flat = recipe.flat->view();
    const double dim = mean_over_crop(recipe, [&](std::size_t pixel) {
        return flat.grey(pixel) <= dark_level_at(recipe, pixel) ? 1.0 : 0.0;
    });
    if (dim <= tolerated_dim_share) return {};
    return fmt::format(
        "The flat field is no brighter than {} in {:.0f}% of the pixels, so those read 0. Choose an image of "
        "an evenly lit field with --flat.",
        recipe.dark     ? "the dark frame"
        : recipe.offset ? "the offset"
                        : "0",
        100 * dim);
}

std::string smoothing_caution(const Recipe& recipe) {
    const OperationInfo& operation = info_of(recipe.operation);
    if (!operation.needs_speckle || (recipe.bin == 1 && !recipe.filter)) return {};
    const bool both = recipe.bin > 1 && recipe.filter;
    return fmt::format("{} the speckle before it is measured, so {}. Turn {} off.",
                       both            ? "Binning and the filter smooth"
                       : recipe.filter ? "The filter smooths"
                                       : "Binning smooths",
                       operation.bias,
                       both            ? "--bin and --filter"
                       : recipe.filter ? "--filter"
                                       : "--bin");
}

std::string dark_caution(const Recipe& recipe) {
    const std::string_view bias =
        recipe.divides() ? "the ratio is pulled towards 1" : info_of(recipe.operation).bias;
    if (bias.empty() || recipe.dark || recipe.offset || recipe.background) return {};
    return fmt::format("There is no dark frame or offset, so {}. Give --dark or --offset.", bias);
}

/// A twentieth of what was subtracted, since an error of 1% in that would change the result by a fifth. Whole
/// numbers have their own scale: under 2 counts rounding decides, and 20 are a signal whatever the offset.
double near_zero_level(const Recipe& recipe) {
    const double level = mean_over_crop(recipe, [&](std::size_t pixel) {
        const double dark = dark_level_at(recipe, pixel);
        return std::isfinite(dark) ? std::abs(dark) / 20 : 0.0;
    });
    return recipe.source.pixel.type == PixelType::float32 ? level : std::clamp(level, 2.0, 20.0);
}

/// Spread evenly, and staggered so that they do not all miss or all hit a stripe.
std::vector<Point> baseline_grid(Size size) {
    constexpr std::int64_t side = baseline_grid_side;
    std::vector<Point> grid;
    for (std::int64_t row = 0; row < side; ++row) {
        for (std::int64_t column = 0; column < side; ++column) {
            grid.push_back({static_cast<int>((column * side + row) * size.width / (side * side)),
                            static_cast<int>((row * side + column) * size.height / (side * side))});
        }
    }
    return grid;
}

/// Recovers F0 from F and (F - F0) / F0, which is NaN where F0 is 0 or less. It cannot be told where F is 0.
bool is_baseline_below(double level, double value, double change) {
    if (!std::isfinite(value)) return false;
    return std::isnan(change) || (change != -1 && value / (1 + change) < level);
}

}  // namespace

void CautionFinder::configure(const Recipe& recipe, const std::vector<Roi>& rois) {
    if (recipe_ != recipe) start_on(recipe);
    roi_names_.clear();
    for (const Roi& roi : rois) roi_names_.push_back(roi.name);
    frames_until_check_ = 0;
}

void CautionFinder::start_on(const Recipe& recipe) {
    recipe_ = recipe;
    all_.clear();
    for (int channel = 0; channel < recipe.channel_count() && all_.empty(); ++channel)
        set(Caution::dim_flat, flat_caution(recipe.channel(channel)));
    set(Caution::smoothed_speckle, smoothing_caution(recipe));
    set(Caution::no_dark, dark_caution(recipe));
    grid_.clear();
    const bool divides_by_baseline = info_of(recipe.operation).trace == TraceRule::relative_change;
    // The baseline is told from a result and its input, which a ratio and a regression do not allow.
    if (!divides_by_baseline || (!recipe.dark && !recipe.offset) || recipe.divides() || recipe.regresses())
        return;
    grid_ = baseline_grid(recipe.result_format().size);
    near_zero_ = near_zero_level(recipe.channel(0));
}

void CautionFinder::add_wishes(Extras& extras) const {
    if (frames_until_check_ == 0) extras.probes.insert(extras.probes.end(), grid_.begin(), grid_.end());
}

bool CautionFinder::inspect(const Measurements& frame) {
    if (grid_.empty()) return false;
    frames_until_check_ = frame.baseline_pending ? 0 : std::max(frames_until_check_ - 1, 0);
    const bool has_grid =
        frame.probes.size() >= grid_.size() &&
        std::ranges::equal(std::span(frame.probes).last(grid_.size()), grid_, {}, &ProbeValue::at);
    if (frame.baseline_pending || !has_grid) return false;
    frames_until_check_ = frames_between_baseline_checks;
    return set(Caution::baseline_near_zero, baseline_caution(frame));
}

std::string CautionFinder::baseline_caution(const Measurements& frame) const {
    const auto low_pixels =
        std::ranges::count_if(std::span(frame.probes).last(grid_.size()), [this](const ProbeValue& pixel) {
            // The border that a move leaves in the baseline is NaN too.
            if (recipe_->moves_frames() && std::isnan(pixel.result[0])) return pixel.raw < near_zero_;
            return is_baseline_below(near_zero_, pixel.raw, pixel.result[0]);
        });
    const auto is_low = [this](const RoiMeans& roi) { return roi.baseline && *roi.baseline < near_zero_; };
    std::string places;
    const double share = static_cast<double>(low_pixels) / static_cast<double>(grid_.size());
    // Subtracting a background is meant to leave much of the image near zero.
    if (!recipe_->background && share >= tolerated_low_baseline_share)
        places = fmt::format("about {:.0f}% of the image", 100 * share);
    if (const auto low_rois = std::ranges::count_if(frame.rois, is_low); low_rois > 0) {
        places += fmt::format("{}the ROI \"{}\"{}", places.empty() ? "" : " and in ",
                              roi_names_.at(std::ranges::find_if(frame.rois, is_low) - frame.rois.begin()),
                              low_rois > 1 ? fmt::format(" and {} more", low_rois - 1) : "");
    }
    if (places.empty()) return {};
    return fmt::format(
        "After the {}, the baseline is near zero (under {:.2g}) in {}, so dF/F is unreliable there. "
        "Check {}.",
        recipe_->dark ? "dark frame" : "offset", near_zero_, places, recipe_->dark ? "--dark" : "--offset");
}

bool CautionFinder::set(Caution kind, const std::string& text) {
    if (text.empty()) return all_.erase(kind) > 0;
    return std::exchange(all_[kind], text) != text;
}

}  // namespace ringscope
