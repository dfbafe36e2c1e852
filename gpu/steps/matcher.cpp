#include "gpu/steps/matcher.h"

#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

namespace ringscope::gpu {
namespace {

constexpr int match_cell_px = kernels::match_cell;
constexpr int match_block_side = kernels::match_side;
constexpr int match_taper_px = 8;

int rounded_up_to(int value, int step) {
    return (value + step - 1) / step * step;
}

Size match_cells_in(Size size) {
    return {size.width / match_cell_px, size.height / match_cell_px};
}

/// The pixels between the centres of the outer cells, in whole vectors.
Size match_band_in(Size size) {
    const Size cells = match_cells_in(size);
    constexpr int lanes = kernels::cpu_lanes;
    return {std::max(cells.width - 1, 0) * match_cell_px / lanes * lanes,
            std::max(cells.height - 1, 0) * match_cell_px};
}

/// The search goes somewhat beyond the limit, so that a frame which has moved too far is flagged and not
/// matched to the best wrong place within it.
int match_reach_in_cells(Size size, int max_shift_px) {
    constexpr int beyond_limit_px = 12;
    const int reach_px = std::min(max_shift_px + beyond_limit_px, std::max(size.width, size.height));
    return rounded_up_to(reach_px, match_cell_px) / match_cell_px;
}

int match_blocks_for(int reach) {
    return rounded_up_to(2 * reach + 1, match_block_side) / match_block_side;
}

/// With a margin for a block of shifts that begins `reach` away, and for the rest of the last strip.
kernels::MatchGrid match_grid_for(Size area, int reach) {
    const int width = rounded_up_to(area.width, kernels::cpu_lanes);
    const int margin = rounded_up_to(reach + match_block_side + kernels::match_strip, kernels::cpu_lanes);
    const int stride = width + 2 * margin;
    return {width, area.height, stride, margin * stride + margin};
}

kernels::MatchGrid coarse_match_grid(Size size, int reach) {
    return match_grid_for(match_cells_in(size), reach);
}

kernels::MatchGrid fine_match_grid(Size size, int reach) {
    return match_grid_for(match_band_in(size), reach * match_cell_px);
}

int match_tiles_across(const kernels::MatchGrid& grid) {
    return std::max(1, rounded_up_to(grid.width, kernels::match_tile_width) / kernels::match_tile_width);
}

std::size_t match_grid_bytes(const kernels::MatchGrid& grid) {
    const std::size_t margin = (grid.stride - grid.width) / 2;
    return (grid.height + 2 * margin) * grid.stride * sizeof(float);
}

/// Appends `length` weights that rise as sin² over `width` at both ends, between margins of zeros.
void append_taper(std::vector<float>& weights, int length, int width, int margin) {
    const double ramp = std::min<double>(width, length / 4.0);
    weights.resize(weights.size() + margin);
    for (int i = 0; i < length; ++i) {
        const double inward = std::min(i, length - 1 - i) + 0.5;
        const double sine = std::sin(std::numbers::pi / 2 * std::min(inward / ramp, 1.0));
        weights.push_back(static_cast<float>(sine * sine));
    }
    weights.resize(weights.size() + margin);
}

/// The least score that counts as a match, in standard deviations of the score of two images of noise. A
/// template that is still growing is noisy itself, and so gives lower scores.
float least_match_score(Size band, bool template_grows) {
    constexpr double grain_pixels = 7.5;  // 2 pi sigma squared, for the narrow blur.
    const double deviation =
        std::sqrt(grain_pixels / std::max<double>(1, static_cast<double>(band.pixels())));
    return static_cast<float>(std::min((template_grows ? 4 : 5) * deviation, 0.9));
}

}  // namespace

cl::Buffer shift_buffer(const Device& device, double dx, double dy) {
    const kernels::Match match{static_cast<float>(dx), static_cast<float>(dy), 1, kernels::match_found};
    return device.upload_once(std::as_bytes(std::span(&match, 1)));
}

Shift decode_shift(const kernels::Match& match) {
    const bool at_limit = match.state == kernels::match_at_limit;
    if (match.state != kernels::match_found && !at_limit) return {};
    return {match.dx, match.dy, match.score, at_limit};
}

Shift download_shift(const Device& device, const cl::Buffer& shift) {
    kernels::Match match{};
    device.compute_queue().enqueueReadBuffer(shift, CL_TRUE, 0, sizeof match, &match);
    return decode_shift(match);
}

Matcher::Matcher(Device& device, Size size, int max_shift_px)
    : device_(device),
      cells_kernel_(device.kernel("motion_cells", {}, "motion_bands")),
      background_kernel_(device.kernel("motion_background", {}, "motion_bands")),
      band_kernel_(device.kernel("motion_band", {}, "motion_bands")),
      correlate_kernel_(device.kernel("motion_correlate")),
      coarse_peak_kernel_(device.kernel("motion_coarse_peak", {}, "motion_peak")),
      fine_peak_kernel_(device.kernel("motion_fine_peak", {}, "motion_peak")),
      size_(size),
      limit_(max_shift_px),
      reach_(match_reach_in_cells(size, max_shift_px)),
      coarse_(make_level(coarse_match_grid(size, reach_), match_cells_in(size),
                         match_taper_px / match_cell_px, match_blocks_for(reach_),
                         kernels::match_reach - reach_)),
      fine_(make_level(fine_match_grid(size, reach_), match_band_in(size), match_taper_px, 1, 0)),
      cells_(device.allocate(match_grid_bytes(coarse_.grid))),
      background_(device.allocate(match_grid_bytes(coarse_.grid))),
      totals_(device.allocate(sizeof(float) * (2 * reach_ + 1) * (2 * reach_ + 1))) {
    device.compute_queue().enqueueFillBuffer(cells_, std::numeric_limits<float>::quiet_NaN(), 0,
                                             match_grid_bytes(coarse_.grid));
}

void Matcher::add_memory(Size size, int max_shift_px, DeviceMemory& memory) {
    const int reach = match_reach_in_cells(size, max_shift_px);
    memory.add(match_grid_bytes(coarse_match_grid(size, reach)), 4);
    memory.add(match_grid_bytes(fine_match_grid(size, reach)), 2);
    constexpr std::size_t sums_and_tapers_bytes = std::size_t{1} << 20;
    memory.add(sums_and_tapers_bytes);
}

Matcher::Level Matcher::make_level(const kernels::MatchGrid& grid, Size area, int taper_width, int blocks,
                                   int first_middle) const {
    // The tiles depend on nothing but the size, so neither does the rounding of their sum.
    constexpr int usual_groups = 512;
    constexpr int lowest_tile = 4 * kernels::match_strip;
    const int across = match_tiles_across(grid);
    const int wanted_down = std::max(1, usual_groups / (blocks * blocks * across));
    const int tile_height =
        std::clamp<int>(rounded_up_to(grid.height / wanted_down + 1, kernels::match_strip), lowest_tile,
                        kernels::match_tallest_tile);
    const int parts = across * std::max(1, rounded_up_to(grid.height, tile_height) / tile_height);
    std::vector<float> taper;
    const int margin = (grid.stride - grid.width) / 2;
    append_taper(taper, area.width, taper_width, margin);
    taper.resize(grid.stride);
    append_taper(taper, area.height, taper_width, margin);
    const cl_int2 middle{{first_middle, first_middle}};
    return {grid,
            static_cast<cl_uint>(blocks),
            static_cast<cl_uint>(parts),
            tile_height,
            device_.allocate(match_grid_bytes(grid)),
            device_.allocate(match_grid_bytes(grid)),
            device_.upload_once(std::as_bytes(std::span(taper))),
            device_.upload_once(std::as_bytes(std::span(&middle, 1))),
            device_.allocate(sizeof(float) * kernels::match_sums * blocks * blocks * parts)};
}

void Matcher::set_template(const cl::Buffer& image, EventLog& log) {
    band_pass(image, &Level::model, log);
}

void Matcher::clear_template() {
    for (const Level* level : {&coarse_, &fine_})
        device_.compute_queue().enqueueFillBuffer(level->model, 0.0F, 0, match_grid_bytes(level->grid));
}

void Matcher::match(const cl::Buffer& image, const cl::Buffer& shift, EventLog& log, bool may_found) {
    band_pass(image, &Level::frame, log);
    correlate(coarse_, log);
    device_.launch(coarse_peak_kernel_, 1, log, coarse_.partial_sums, coarse_.blocks, coarse_.parts, reach_,
                   limit_, totals_, fine_.first_middle);
    correlate(fine_, log);
    device_.launch(fine_peak_kernel_, 1, log, fine_.partial_sums, fine_.parts, fine_.first_middle,
                   static_cast<float>(limit_), least_match_score(match_band_in(size_), may_found),
                   cl_uint{may_found}, shift);
}

void Matcher::band_pass(const cl::Buffer& image, cl::Buffer Level::*into, EventLog& log) {
    // A frame too small to have a band keeps one of zeros, and so has no features.
    const std::size_t band_pixels = match_band_in(size_).pixels();
    if (band_pixels == 0) return;
    const std::size_t cells = match_cells_in(size_).pixels();
    device_.launch(cells_kernel_, device_.groups_for(cells_kernel_, cells), log, image, size_.width,
                   size_.height, coarse_.grid, cells_);
    device_.launch(background_kernel_, device_.groups_for(background_kernel_, cells), log, cells_,
                   coarse_.grid, background_, coarse_.*into);
    device_.launch(band_kernel_, device_.groups_for(band_kernel_, band_pixels / match_cell_px), log, image,
                   size_.width, background_, coarse_.grid, fine_.grid, fine_.*into);
}

void Matcher::correlate(const Level& level, EventLog& log) {
    device_.launch(correlate_kernel_, std::size_t{level.blocks} * level.blocks * level.parts, log,
                   level.model, level.frame, level.grid, level.taper, level.first_middle, level.blocks,
                   level.parts, level.tile_height, cl_uint{&level == &fine_}, level.partial_sums);
}

}  // namespace ringscope::gpu
