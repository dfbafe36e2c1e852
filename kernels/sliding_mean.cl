#include "sliding_window.cl"

// `running` holds the current block's sum and the backward sum, each with its rounding error. Sums are of
// values times `shrink`, a power of two that keeps them from overflowing.
KERNEL void sliding_mean(global const float* restrict input, global float* newest, global float* folded,
                         global const float* tail, global float4* restrict running,
                         global float* restrict last_block, const WindowStep step, float shrink, uint pixels,
                         global float* restrict result) {
    const float frames = step.position + 1 + step.has_last_block * step.block_frames + step.tail_frames;
    FOR_EACH(i, pixels) {
        float4 sums = 0;
        if (step.position != 0) {
            sums = running[i];
        } else if (step.has_last_block) {
            last_block[i] = running[i].x + running[i].y;
        }
        const float value = input[i] * shrink;
        sums.xy = add_exactly(sums.xy, value);
        float total = sums.x + sums.y;
        if (step.tail_frames != 0) total += tail[i];
        if (step.has_last_block) {
            total += last_block[i];
            sums.zw = add_exactly(sums.zw, folded[i]);
            folded[i] = sums.z + sums.w;
        }
        newest[i] = value;
        running[i] = sums;
        result[i] = total / (frames * shrink);
    }
}
