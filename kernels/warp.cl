// result(x, y) = input(x + dx, y + dy), by Catmull-Rom interpolation with the edges replicated. It is NaN
// where that place lies outside the input. A whole shift along an axis copies the values exactly.

#include "neighbours.cl"

// The height of an item, whose pixels share their rows of the input.
#define ROWS 4

INLINE float4 catmull_rom(float t) {
    return 0.5f * (float4)(((2 - t) * t - 1) * t, (3 * t - 5) * t * t + 2, ((4 - 3 * t) * t + 1) * t,
                           (t - 1) * t * t);
}

INLINE Lanes cubic(float4 weights, Lanes a, Lanes b, Lanes c, Lanes d) {
    // From b, so that an even image stays exactly as it is.
    return b + (weights.x * (a - b) + weights.z * (c - b) + weights.w * (d - b));
}

// `inside` promises that all four neighbours of each pixel exist.
INLINE Lanes along_row(global const float* row, int x, int width, float fraction, bool inside) {
    Values values = {load_clamped(row, x, width, inside)};
    if (fraction != 0) {
        values.all = cubic(catmull_rom(fraction), load_clamped(row, x - 1, width, inside), values.all,
                           load_clamped(row, x + 1, width, inside), load_clamped(row, x + 2, width, inside));
    }
    if (inside) return values.all;
#pragma unroll
    for (int i = 0; i < WIDE; ++i) {
        if (x + i < 0 || x + i + (fraction != 0) >= width) values.each[i] = NAN;
    }
    return values.all;
}

INLINE void warp_item(global const float* input, int2 size, int2 at, int2 whole, float2 fraction, bool inside,
                      global float* result) {
    const int2 from = at + whole;
    Lanes rows[ROWS + 3];
#pragma unroll
    for (int y = 0; y < ROWS + 3; ++y)
        rows[y] = along_row(clamped_row(input, from.y + y - 1, size), from.x, size.x, fraction.x, inside);
#pragma unroll
    for (int y = 0; y < ROWS; ++y) {
        Lanes value = rows[y + 1];
        if (fraction.y != 0) value = cubic(catmull_rom(fraction.y), rows[y], value, rows[y + 2], rows[y + 3]);
        if (from.y + y < 0 || from.y + y + (fraction.y != 0) >= size.y) value = NAN;
        if (at.y + y < size.y) store_item(result, (int2)(at.x, at.y + y), size, value);
    }
}

// The shift is that of `match`, which may be null, plus `extra`.
KERNEL void warp(global const float* restrict input, int width, int height,
                 global const Match* restrict match, float2 extra, uint whole_pixels,
                 global float* restrict result) {
    const float2 exact = match ? (float2)(match->dx, match->dy) + extra : extra;
    const float2 shift = whole_pixels ? rint(exact) : exact;
    const int2 whole = convert_int2(floor(shift));
    const float2 fraction = shift - floor(shift);
    const int2 size = (int2)(width, height);
    const int2 items = (int2)(width, (height + ROWS - 1) / ROWS);
    FOR_EACH(item, item_count(items)) {
        const int2 at = item_start(item, items) * (int2)(1, ROWS);
        if (is_inside(at + whole, 2, size)) {
            warp_item(input, size, at, whole, fraction, true, result);
        } else {
            warp_item(input, size, at, whole, fraction, false, result);
        }
    }
}
