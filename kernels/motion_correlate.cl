// Sums of products of a tapered template and a frame, for blocks of match_side x match_side whole shifts.
// Both images lie on `grid`, with margins of zeros. A work-group takes one part of the image for one block,
// and leaves match_sums floats: a column of shifts for each dx, and then the energies.

#include "neighbours.cl"

// How many items of a row the group takes at once, for each dx.
#define ABREAST (CPU_SHAPE ? 1 : 32)

typedef struct {
    global const float* model;
    global const float* frame;  // Moved by the block's middle shift.
    global const float* taper_y;
    int taper_lag_y;
    Lanes taper_x;
    int stride;
} Strip;

INLINE Lanes taper_of_row(Strip strip, int y) {
    return strip.taper_x * LESSER(strip.taper_y[y], strip.taper_y[y + strip.taper_lag_y]);
}

INLINE Lanes load_row(global const float* first, int row, int stride) {
    return load_clamped(first + row * stride, 0, 0, true);
}

INLINE float sum_of_lanes(Lanes lanes) {
    const Values values = {lanes};
    float sum = 0;
#pragma unroll
    for (int i = 0; i < WIDE; ++i) sum += values.each[i];
    return sum;
}

// Each row of the frame is loaded once, and meets all the rows of the template within reach.
INLINE void add_products(Lanes* sums, Strip strip, int dx) {
    Lanes model[match_strip];
#pragma unroll
    for (int y = 0; y < match_strip; ++y)
        model[y] = load_row(strip.model, y, strip.stride) * taper_of_row(strip, y);
#pragma unroll
    for (int row = 0; row < match_strip + match_side - 1; ++row) {
        const Lanes value = load_row(strip.frame + dx, row - match_reach, strip.stride);
#pragma unroll
        for (int dy = 0; dy < match_side; ++dy) {
            if (row - dy >= 0 && row - dy < match_strip) sums[dy] += model[row - dy] * value;
        }
    }
}

INLINE Lanes square_of_row(global const float* first, int row, int stride) {
    const Lanes value = load_row(first, row, stride);
    return value * value;
}

INLINE void add_energies(Lanes* sums, Strip strip) {
    const int stride = strip.stride;
#pragma unroll 2
    for (int y = 0; y < match_strip; ++y) {
        const Lanes weight = taper_of_row(strip, y);
        sums[energy_of_model] += weight * square_of_row(strip.model, y, stride);
        sums[energy_of_frame] += weight * square_of_row(strip.frame, y, stride);
        sums[energy_rise_x] +=
            weight * (square_of_row(strip.frame + 1, y, stride) - square_of_row(strip.frame - 1, y, stride));
        sums[energy_rise_y] +=
            weight * (square_of_row(strip.frame, y + 1, stride) - square_of_row(strip.frame, y - 1, stride));
    }
}

// The middle shift of the first block is `first_middle`, and `blocks` of them lie side by side. `taper` has a
// weight for each column and then one for each row, those of the margins included. With `tapers_overlap`, the
// weights also fall off where the frame ends at the middle shift, since that edge would pull the peak inward.
KERNEL void motion_correlate(global const float* restrict model, global const float* restrict frame,
                             MatchGrid grid, global const float* restrict taper,
                             global const int2* restrict first_middle, uint blocks, uint parts,
                             uint tapers_overlap, global float* restrict partial_sums) {
    local float shared[match_sums][ABREAST + 1];
    const uint block = get_group_id(0) / parts;
    const int2 middle = *first_middle + (int2)(block % blocks, block / blocks) * (int)match_side;
    const int2 lag = tapers_overlap ? middle : (int2)0;
    const int margin = (grid.stride - grid.width) / 2;
    const int2 size = (int2)(grid.width, (grid.height + match_strip - 1) / match_strip);
    const uint per_part = ((item_count(size) + parts - 1) / parts + ABREAST - 1) / ABREAST * ABREAST;
    const uint begin = get_group_id(0) % parts * per_part;
    const uint end = min(begin + per_part, item_count(size));

    FOR_EACH_IN_GROUP(task, (match_side + 1) * ABREAST) {
        const int column = task / ABREAST;
        Lanes sums[match_side];
#pragma unroll
        for (int i = 0; i < match_side; ++i) sums[i] = 0;
        for (uint item = begin + task % ABREAST; item < end; item += ABREAST) {
            const int2 at = item_start(item, size) * (int2)(1, match_strip);
            const int index = grid.first + at.y * grid.stride + at.x;
            const Lanes own_taper = load_row(taper + (margin + at.x), 0, 0);
            const Lanes frames_taper = load_row(taper + (margin + at.x + lag.x), 0, 0);
            const Strip strip = {model + index,
                                 frame + (index + middle.y * grid.stride + middle.x),
                                 taper + (grid.stride + margin + at.y),
                                 lag.y,
                                 LESSER(own_taper, frames_taper),
                                 grid.stride};
            if (column < match_side) {
                add_products(sums, strip, column - match_reach);
            } else {
                add_energies(sums, strip);
            }
        }
#pragma unroll
        for (int i = 0; i < match_side; ++i)
            shared[column * match_side + i][task % ABREAST] = sum_of_lanes(sums[i]);
    }
    SYNC_GROUP();
    FOR_EACH_IN_GROUP(i, match_sums) {
        float sum = 0;
        for (int lane = 0; lane < ABREAST; ++lane) sum += shared[i][lane];
        partial_sums[get_group_id(0) * match_sums + i] = sum;
    }
}
