// Raw pixels of any type to corrected, binned floats:
//   corrected = (raw - dark) * gain,  gain = mean(flat - dark) / (flat - dark), or 0
// `dark` and `gain` may be null; `offset` stands in for a missing dark.

#include "sample.cl"

INLINE float corrected(global const uchar* raw, uint type, uint pixel, global const float* dark, float offset,
                       global const float* gain) {
    const float signal = grey(raw, type, pixel) - (dark ? dark[pixel] : offset);
    if (!gain) return signal;
    return gain[pixel] != 0.0f ? signal * gain[pixel] : 0.0f;
}

// `shrink` is a power of two that keeps the sum of a block from overflowing.
KERNEL void correct(global const uchar* restrict raw, uint type, uint raw_width,
                    global const float* restrict dark, float offset, global const float* restrict gain,
                    uint bin, float shrink, uint pixels, global float* restrict result) {
    if (bin == 1) {
        FOR_EACH(i, pixels) result[i] = corrected(raw, type, i, dark, offset, gain);
        return;
    }
    const uint width = raw_width / bin;
    FOR_EACH(i, pixels) {
        const uint corner = (i / width * raw_width + i % width) * bin;
        float2 sum = 0;
        for (uint y = 0; y < bin; ++y) {
            for (uint x = 0; x < bin; ++x) {
                sum = add_exactly(
                    sum, corrected(raw, type, corner + y * raw_width + x, dark, offset, gain) * shrink);
            }
        }
        result[i] = (sum.x + sum.y) / (bin * bin * shrink);
    }
}
