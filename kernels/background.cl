// Subtracts the mean of a region from every pixel. roi_sums.cl has summed the region's pieces.

#include "sample.cl"

// One work-item. The mean is x + y, and NaN if the region has no value.
KERNEL void background_mean(global const RoiSum* restrict sums, uint pieces, global float2* restrict mean) {
    uint count = 0;
    for (uint i = 0; i < pieces; ++i) count += sums[2 * i].count;
    // Each piece is scaled by a power of two first, so that the total is exact and cannot overflow.
    const float shrink = ldexp(1.0f, (int)clz(pieces) - 32);
    Lanes2 total = lanes2(0.0f, 0.0f);
    for (uint i = 0; i < pieces; ++i) {
        total = add_exactly(total, sums[2 * i].sum * shrink);
        total.y += sums[2 * i].rest * shrink;
    }
    const Values sum = {total.x};
    const Values rest = {total.y};
    const float share = (float)count * (0.25f / (roi_piece_runs * roi_run_pixels)) * shrink;
    const float rounded = count == 0 ? NAN : sum.each[0] / share;
    const float left_over = (fma(-rounded, share, sum.each[0]) + rest.each[0]) / share;
    *mean = (float2)(rounded, isfinite(rounded) ? left_over : 0.0f);
}

KERNEL void background(global const Lanes* restrict input, global const float2* restrict mean, uint pixels,
                       global Lanes* restrict result) {
    const float2 level = *mean;
    FOR_EACH_LANES(i, pixels) store_result(result + i, input[i] - level.x - level.y, pixels);
}
