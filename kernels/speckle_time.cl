// K = sample standard deviation / mean of each pixel over the last N frames.
//
// A part of the window is the sum of its values less a pivot, and its sum of squared deviations. The pivot is
// the pixel's value in the first frame of a block, and that frame stays in the window for as long as the
// parts that use it do. So a bright, nearly flat signal loses no digits. The squares are floats: deviations
// must lie between about 1e-18 and 1e18.

#include "sliding_window.cl"

// Chan's rule. `gap` is b's pivot less a's, and the union has a's.
INLINE float2 joined(float2 a, float count_a, float2 b, float count_b, float gap) {
    if (count_a == 0.0f) return (float2)(b.x + count_b * gap, b.y);
    const float step = gap + (b.x / count_b - a.x / count_a);
    return (float2)(a.x + (b.x + count_b * gap),
                    a.y + b.y + step * step * (count_a * count_b / (count_a + count_b)));
}

// `running` holds the current block's part and the backward part; `last_block` its part, its pivot and the
// current pivot.
KERNEL void speckle_time(global const float* restrict input, global float2* newest, global float2* folded,
                         global const float2* tail, global float4* restrict running,
                         global float4* restrict last_block, const WindowStep step, uint squared, uint pixels,
                         global float* restrict result) {
    FOR_EACH(i, pixels) {
        const float value = input[i];
        float4 parts = 0;
        if (step.position != 0) {
            parts = running[i];
        } else {
            last_block[i] =
                step.has_last_block ? (float4)(running[i].xy, last_block[i].w, value) : (float4)value;
        }
        const float4 last = last_block[i];
        const float pivot = last.w;
        parts.xy = joined(parts.xy, step.position, (float2)(value - pivot, 0.0f), 1.0f, 0.0f);

        float2 window = parts.xy;
        float frames = step.position + 1;
        if (step.has_last_block) {
            float2 older = last.xy;
            if (step.tail_frames != 0)
                older = joined(older, step.block_frames, tail[i], step.tail_frames, 0.0f);
            const float older_frames = step.block_frames + step.tail_frames;
            window = joined(window, frames, older, older_frames, last.z - pivot);
            frames += older_frames;
            parts.zw = joined(parts.zw, step.position, (float2)(folded[i].x - pivot, 0.0f), 1.0f, 0.0f);
            folded[i] = parts.zw;
        }
        newest[i] = (float2)(value, 0.0f);
        running[i] = parts;

        const float mean = (frames * pivot + window.x) / frames;
        const float contrast = frames < 2.0f || mean == 0.0f ? 0.0f : sqrt(window.y / (frames - 1.0f)) / mean;
        result[i] = squared ? contrast * contrast : contrast;
    }
}
