// The band-pass that frames and templates go through before they are matched: a blur of sigma 1.1 minus one
// of about sigma 6. The wide blur is taken on cells of 4 x 4 pixels. Pixels that are not finite are left out.

#include "neighbours.cl"

INLINE Lanes finite_or_zero(Lanes value) {
    return value - value == 0.0f ? value : (Lanes)0.0f;
}

INLINE Lanes load_lanes(global const float* first) {
    return load_clamped(first, 0, 0, true);
}

INLINE void store_lanes_at(global float* first, Lanes lanes) {
#if CPU_SHAPE
    vstore8(lanes, 0, first);
#else
    *first = lanes;
#endif
}

// The mean of each whole cell, or NaN if it has no finite pixel.
KERNEL void motion_cells(global const float* restrict image, int width, int height, MatchGrid grid,
                         global float* restrict cells) {
    const uint columns = width / match_cell;
    FOR_EACH(i, columns * (height / match_cell)) {
        const uint x = i % columns;
        const uint y = i / columns;
        float4 sum = 0;
        float4 count = 0;
#pragma unroll
        for (uint row = 0; row < match_cell; ++row) {
            const float4 values = vload4(x, image + (y * match_cell + row) * width);
            const int4 finite = values - values == 0.0f;
            sum += finite ? values : (float4)0.0f;
            count += finite ? (float4)1.0f : (float4)0.0f;
        }
        cells[grid.first + y * grid.stride + x] =
            (sum.x + sum.y + sum.z + sum.w) / (count.x + count.y + count.z + count.w);
    }
}

// The binomial coefficients of 8, by their distance from the middle.
INLINE float wide_weight(int distance) {
    return distance == 0 ? 70 : distance == 1 ? 56 : distance == 2 ? 28 : distance == 3 ? 8 : 1;
}

// The wide blur of the cells, and what it leaves of them. The margin of `cells` is NaN. A cell counts only
// together with the one opposite, so a slope of the illumination leaves no ridge at the image's edge, which
// would stay put while the scene moves.
KERNEL void motion_background(global const float* restrict cells, MatchGrid grid,
                              global float* restrict background, global float* restrict band) {
    const int2 size = (int2)(grid.width, grid.height);
    FOR_EACH(item, item_count(size)) {
        const int2 at = item_start(item, size);
        const int index = grid.first + at.y * grid.stride + at.x;
        Lanes sum = 0;
        Lanes weights = 0;
        for (int dy = 0; dy <= 4; ++dy) {
#pragma unroll
            for (int dx = -4; dx <= 4; ++dx) {
                const int step = dy * grid.stride + dx;
                const Lanes pair = load_lanes(cells + index + step) + load_lanes(cells + index - step);
                // The middle row meets each of its pairs twice.
                const float weight =
                    wide_weight(dy) * wide_weight(dx < 0 ? -dx : dx) * (dy == 0 ? 0.5f : 1.0f);
                sum += pair == pair ? weight * pair : (Lanes)0.0f;
                weights += pair == pair ? (Lanes)weight : (Lanes)0.0f;
            }
        }
        const Lanes blurred = 0.5f * sum / weights;
        store_lanes_at(background + index, blurred);
        store_lanes_at(band + index, finite_or_zero(load_lanes(cells + index) - blurred));
    }
}

// A row of the background, interpolated to the band's pixels from x on.
INLINE Lanes background_at(global const float* row, uint x) {
    Values left;
    Values right;
    Values share;
#pragma unroll
    for (uint lane = 0; lane < WIDE; ++lane) {
        left.each[lane] = row[(x + lane) / match_cell];
        right.each[lane] = row[(x + lane) / match_cell + 1];
        share.each[lane] = ((x + lane) % match_cell + 0.5f) / match_cell;
    }
    return left.all + share.all * (right.all - left.all);
}

// `five` are in a row or a column.
INLINE Lanes narrow_blur(const Lanes* five) {
    return 0.09f * (five[0] + five[4]) + 0.245f * (five[1] + five[3]) + 0.33f * five[2];
}

// The band covers the pixels between the centres of the outer cells, so it begins at the image's pixel (2,
// 2). An item is a cell high.
KERNEL void motion_band(global const float* restrict image, int width,
                        global const float* restrict background, MatchGrid cells, MatchGrid grid,
                        global float* restrict band) {
    const int2 size = (int2)(grid.width, grid.height / match_cell);
    FOR_EACH(item, item_count(size)) {
        const int2 at = item_start(item, size);
        global const float* const upper_cells = background + cells.first + at.y * cells.stride;
        const Lanes upper = background_at(upper_cells, at.x);
        const Lanes slope = (background_at(upper_cells + cells.stride, at.x) - upper) / (float)match_cell;
        const Lanes zero = 0;
        Lanes rows[5] = {zero, zero, zero, zero, zero};  // The last five, blurred along their length.
#pragma unroll
        for (int y = -4; y < match_cell; ++y) {
            global const float* const first = image + (at.y * match_cell + y + 4) * width + at.x;
            Lanes five[5];
#pragma unroll
            for (int i = 0; i < 5; ++i) five[i] = finite_or_zero(load_lanes(first + i) - upper);
#pragma unroll
            for (int i = 0; i < 4; ++i) rows[i] = rows[i + 1];
            rows[4] = narrow_blur(five);
            if (y < 0) continue;
            const Lanes value = narrow_blur(rows) - (y + 0.5f) * slope;
            // What rounding leaves of an even image is no feature.
            const Lanes noise = 2e-6f * upper;
            store_lanes_at(band + grid.first + (at.y * match_cell + y) * grid.stride + at.x,
                           value * value > noise * noise ? value : (Lanes)0.0f);
        }
    }
}
