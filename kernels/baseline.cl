// The mean of all frames so far; `frames` counts this one. `shrink` is a power of two that keeps the sum from
// overflowing.

#include "sample.cl"

KERNEL void baseline(global const float* restrict input, global float2* restrict sums, uint frames,
                     float shrink, uint pixels, global float* restrict mean) {
    FOR_EACH(i, pixels) {
        const float2 sum = add_exactly(frames == 1 ? (float2)0 : sums[i], input[i] * shrink);
        sums[i] = sum;
        mean[i] = (sum.x + sum.y) / (frames * shrink);
    }
}
