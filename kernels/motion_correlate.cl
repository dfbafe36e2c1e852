// Sums of products of a tapered template and a frame, for blocks of match_side x match_side whole shifts.
// Both images lie on `grid`, with margins of zeros. A work-group takes one tile of the image for one block,
// and leaves match_sums floats: a column of shifts for each dx, and then the energies.

#include "neighbours.cl"

// How many work-items share a row of the tile, for each dx.
#define ABREAST (CPU_SHAPE ? 1 : match_tile_width)

// WIDE columns of a tile.
typedef struct {
    global const float* model;
    global const float* frame;  // Moved by the block's middle shift.
    local const float* taper;   // Of each row.
    int rows;                   // Whole strips.
    int stride;
} Columns;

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

// Each row of the frame is loaded once, and stays in `window` while the template's rows within reach pass.
INLINE void add_products(Lanes* sums, Columns columns, int dx) {
    Lanes window[match_side];
#pragma unroll
    for (int i = 1; i < match_side; ++i)
        window[i] = load_row(columns.frame + dx, i - 1 - match_reach, columns.stride);
#pragma unroll 1
    for (int strip = 0; strip < columns.rows; strip += match_strip) {
#pragma unroll
        for (int row = 0; row < match_strip; ++row) {
            const int y = strip + row;
#pragma unroll
            for (int i = 1; i < match_side; ++i) window[i - 1] = window[i];
            window[match_side - 1] = load_row(columns.frame + dx, y + match_reach, columns.stride);
            const Lanes model = load_row(columns.model, y, columns.stride) * columns.taper[y];
#pragma unroll
            for (int dy = 0; dy < match_side; ++dy) sums[dy] += model * window[dy];
        }
    }
}

INLINE Lanes square_of_row(global const float* first, int row, int stride) {
    const Lanes value = load_row(first, row, stride);
    return value * value;
}

INLINE void add_energies(Lanes* sums, Columns columns) {
    const int stride = columns.stride;
    Lanes above = square_of_row(columns.frame, -1, stride);
    Lanes here = square_of_row(columns.frame, 0, stride);
#pragma unroll 4
    for (int y = 0; y < columns.rows; ++y) {
        const float weight = columns.taper[y];
        const Lanes below = square_of_row(columns.frame, y + 1, stride);
        sums[energy_of_model] += weight * square_of_row(columns.model, y, stride);
        sums[energy_of_frame] += weight * here;
        sums[energy_rise_x] += weight * (square_of_row(columns.frame + 1, y, stride) -
                                         square_of_row(columns.frame - 1, y, stride));
        sums[energy_rise_y] += weight * (below - above);
        above = here;
        here = below;
    }
}

// The middle shift of the first block is `first_middle`, and `blocks` of them lie side by side. `taper` has a
// weight for each column and then one for each row, those of the margins included. Only the fine level needs
// energies. Its weights also fall off where the frame ends, since that edge would pull the peak inward.
KERNEL void motion_correlate(global const float* restrict model, global const float* restrict frame,
                             MatchGrid grid, global const float* restrict taper,
                             global const int2* restrict first_middle, uint blocks, uint tiles,
                             int tile_height, uint is_fine, global float* restrict partial_sums) {
    local float shared[match_sums][ABREAST + 1];
    local float row_taper[match_tallest_tile];
    const uint block = get_group_id(0) / tiles;
    const int2 middle = *first_middle + (int2)(block % blocks, block / blocks) * (int)match_side;
    const int2 lag = is_fine ? middle : (int2)0;
    const int margin = (grid.stride - grid.width) / 2;
    const int tile = get_group_id(0) % tiles;
    const int tiles_across = max((grid.width + match_tile_width - 1) / match_tile_width, 1);
    const int left = tile % tiles_across * match_tile_width;
    const int top = tile / tiles_across * tile_height;
    const int rows = min(tile_height, (grid.height - top + match_strip - 1) / match_strip * match_strip);
    FOR_EACH_IN_GROUP(y, rows) {
        global const float* const own = taper + (grid.stride + margin + top + y);
        row_taper[y] = LESSER(own[0], own[lag.y]);
    }
    SYNC_GROUP();

    FOR_EACH_IN_GROUP(task, (match_side + 1) * ABREAST) {
        const int column = task / ABREAST;
        const int lane = task % ABREAST;
#pragma unroll
        for (int i = 0; i < match_side; ++i) shared[column * match_side + i][lane] = 0;
        for (int x = left + lane; x < min(left + match_tile_width, grid.width); x += ABREAST * WIDE) {
            const int index = grid.first + top * grid.stride + x;
            const Columns columns = {model + index, frame + (index + middle.y * grid.stride + middle.x),
                                     row_taper, rows, grid.stride};
            Lanes sums[match_side];
#pragma unroll
            for (int i = 0; i < match_side; ++i) sums[i] = 0;
            if (column < match_side) {
                add_products(sums, columns, column - match_reach);
            } else if (is_fine) {
                add_energies(sums, columns);
            }
            const Lanes own_taper = load_row(taper + (margin + x), 0, 0);
            const Lanes frames_taper = load_row(taper + (margin + x + lag.x), 0, 0);
#pragma unroll
            for (int i = 0; i < match_side; ++i)
                shared[column * match_side + i][lane] +=
                    sum_of_lanes(sums[i] * LESSER(own_taper, frames_taper));
        }
    }
    SYNC_GROUP();
    FOR_EACH_IN_GROUP(i, match_sums) {
        float sum = 0;
        for (int lane = 0; lane < ABREAST; ++lane) sum += shared[i][lane];
        partial_sums[get_group_id(0) * match_sums + i] = sum;
    }
}
