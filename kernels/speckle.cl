// K = sample standard deviation / mean in a square window, with the image's edges replicated.
// Two passes about the centre pixel, so that a bright, nearly flat image loses no digits.

#include "loop.cl"

#if CPU_SHAPE
#define WIDE cpu_speckle_lanes
typedef float8 Lanes;
#else
#define WIDE 1
typedef float Lanes;
#endif

typedef union {
    Lanes all;
    float each[WIDE];
} Values;

// WIDE pixels of a row, from x on.
INLINE Lanes load_clamped(global const float* row, int x, int width, bool inside) {
    Values values;
#pragma unroll
    for (int i = 0; i < WIDE; ++i)
        values.each[i] = row[inside ? x + i : LESSER(GREATER(x + i, 0), width - 1)];
    return values.all;
}

// The sum over the window of (value - centre - mean_offset), or of its square. Row by row, for accuracy.
INLINE Lanes window_sum(global const float* input, int2 size, int2 at, int radius, bool inside, Lanes centre,
                        Lanes mean_offset, bool of_squares) {
    Lanes total = 0;
    for (int y = at.y - radius; y <= at.y + radius; ++y) {
        global const float* const row = input + LESSER(GREATER(y, 0), size.y - 1) * size.x;
        Lanes row_total = 0;
        for (int x = at.x - radius; x <= at.x + radius; ++x) {
            const Lanes offset = load_clamped(row, x, size.x, inside) - centre - mean_offset;
            row_total += of_squares ? offset * offset : offset;
        }
        total += row_total;
    }
    return total;
}

INLINE Lanes contrast_at(global const float* input, int2 size, int2 at, int radius, bool inside) {
    const float count = (2 * radius + 1) * (2 * radius + 1);
    const Lanes centre = load_clamped(input + at.y * size.x, at.x, size.x, inside);
    const Lanes offsets = window_sum(input, size, at, radius, inside, centre, 0, false);
    const Lanes squares = window_sum(input, size, at, radius, inside, centre, offsets / count, true);
    const Lanes mean = (centre * count + offsets) / count;
    return mean == 0.0f ? (Lanes)0.0f : sqrt(squares / (count - 1.0f)) / mean;
}

KERNEL void speckle(global const float* restrict input, int width, int height, int radius, uint squared,
                    global float* restrict result) {
    const int2 size = (int2)(width, height);
    const uint per_row = (width + WIDE - 1) / WIDE;
    FOR_EACH(item, per_row * height) {
        const int2 at = (int2)(item % per_row * WIDE, item / per_row);
        Values contrast;
        contrast.all = at.x >= radius && at.x + WIDE + radius <= width
                           ? contrast_at(input, size, at, radius, true)
                           : contrast_at(input, size, at, radius, false);
        if (squared) contrast.all *= contrast.all;
#pragma unroll
        for (int i = 0; i < WIDE; ++i) {
            if (at.x + i < width) result[at.y * width + at.x + i] = contrast.each[i];
        }
    }
}
