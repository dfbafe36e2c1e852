// What the host and the kernels agree on. This file is compiled both as C++ and as OpenCL C.
// NOLINTBEGIN(modernize-use-using,modernize-avoid-c-arrays)
#ifndef RINGSCOPE_KERNELS_INTERFACE_H
#define RINGSCOPE_KERNELS_INTERFACE_H

#ifndef __cplusplus
typedef int int32_t;
typedef uint uint32_t;
typedef ulong uint64_t;
#else
#include <cstdint>
namespace ringscope::kernels {
#endif

enum {
    max_group_size = 256,
    cpu_tile_pixels = 512,  // Buffers hold whole tiles, so that no kernel needs a loop for the remainder.
    cpu_lanes = 8,
    roi_run_pixels = 128,
    roi_piece_runs = 32,
    roi_group_size = 32,
};

// PixelType, in its order.
enum { type_mono8, type_mono16, type_int16, type_float32, type_rgb8 };

// The parts of frame.cl. The fused kernel is all four.
enum { step_inspect = 1, step_operate = 2, step_colour = 4, step_measure = 8 };

// The last, pixel by pixel, part of an operation.
enum { op_copy, op_diff, op_subtract, op_dff, op_root, op_reciprocal };

// After a histogram's 256 bins. Lanes past the end of the image are counted in bin_padding.
enum { bin_below = 256, bin_above, bin_nan, bin_padding, bin_count };

// A palette has 0xBBGGRR by LUT index and then these two; for mono8 by value; for rgb8 by value or, with
// `by_mean`, by the sum of the channels.
enum { palette_threshold = 256, palette_nan, palette_size = 766 };

// For 16-bit values: index = floor((min(max(v - lo, 0), width) * 512 + rounding) / (2 * width)).
typedef struct {
    int32_t lo;
    int32_t width;
    int32_t rounding;
    float reciprocal;  // 1 / (2 * width)
} WordScale;

// For floats: index = floor((v * prescale - lo - lo_rest) * gain + offset), between `first` and `last`.
typedef struct {
    float prescale;  // A power of two that keeps any range clear of overflow.
    float lo;
    float lo_rest;  // What rounding `lo` to a float left over.
    float gain;
    float offset;
    float first;  // The lowest and the highest float inside the range.
    float last;
} FloatScale;

typedef struct {
    uint32_t pixels;
    uint32_t op;
    uint32_t store_values;
    uint32_t has_previous;
    uint32_t image_offset;  // In bytes, a multiple of 16.
    uint32_t by_mean;
    uint32_t input_bias;  // 0x8000 for int16, which the kernels see as unsigned values in the same order.
    uint32_t result_bias;
    uint32_t saturation;  // With the bias, like every other 16-bit limit here.
    float threshold_lo;   // For rgb8, on the sum of the channels.
    float threshold_hi;
    WordScale word_lut;
    WordScale word_bins;
    FloatScale float_lut;
    FloatScale float_bins;
} FrameParams;

// Of finite values. Integers use the exact sums; floats the mean and deviation, which cannot overflow.
typedef struct {
    uint64_t sum;
    uint64_t squares;
    uint32_t count;
    float min;
    float max;
    float mean;
    float deviation;  // Root mean square, about the mean.
    uint32_t unused;
} Moments;

// Zeroed before each frame. In its buffer, one Moments for each work-group follows it.
typedef struct {
    uint32_t bins[3][bin_count];
    uint32_t saturated[3];
    uint32_t in_threshold;
    uint32_t differs;
    uint32_t followed;  // The LUT's limits from follow.cl, with the bias, as lo | hi << 16; 0 for the host's.
} Counts;

// The histograms of follow.cl, which are zero between frames, and the limits that it found last.
typedef struct {
    uint32_t coarse[256];   // By high byte.
    uint32_t fine[2][256];  // By low byte, within the coarse bins of the lower and the upper limit.
    uint32_t highest;
    uint32_t lowest_inverted;
    uint32_t held;
} Levels;

// One frame's place in a sliding window: see sliding_window.cl.
typedef struct {
    uint32_t position;  // In the current block.
    uint32_t has_last_block;
    uint32_t block_frames;
    uint32_t tail_frames;
} WindowStep;

// The sum of a piece of an ROI is (sum + rest) * roi_piece_runs * roi_run_pixels * 4.
typedef struct {
    float sum;
    float rest;
    uint32_t count;
} RoiSum;

// Motion: see gpu/steps/matcher.h.
enum {
    match_cell = 4,   // The side of the coarse level's pixels.
    match_reach = 3,  // A block has the shifts within this of its middle.
    match_side = 2 * match_reach + 1,
    match_strip = 8,  // The rows that a work-item correlates at once.
    match_tile_width = 32,
    match_tallest_tile = 256,
    match_sums = match_side * (match_side + 1),
};

// The last sums of a block, all under the taper. A rise is that from a shift of -1 to one of +1.
enum { energy_of_model, energy_of_frame, energy_rise_x, energy_rise_y };

// An image with a margin on every side. `first` is the index of its top left pixel.
typedef struct {
    int32_t width;
    int32_t height;
    int32_t stride;
    int32_t first;
} MatchGrid;

// A frame that is lost has features, but they fit the template no better than noise would.
enum { match_featureless, match_lost, match_found, match_at_limit };

typedef struct {
    float dx;
    float dy;
    float score;
    uint32_t state;
} Match;

#ifdef __cplusplus
}  // namespace ringscope::kernels
#endif
#endif
// NOLINTEND(modernize-use-using,modernize-avoid-c-arrays)
