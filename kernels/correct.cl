// Raw pixels of any type to corrected, binned floats:
//   corrected = (raw - dark) * gain,  gain = mean(flat - dark) / (flat - dark), or 0
// `dark` and `gain` may be null; `offset` stands in for a missing dark.

#include "sample.cl"

// `sums` are the pixels' channel sums. `gain` is not used without `has_gain`.
INLINE Lanes corrected(Lanes sums, uint type, Lanes dark, bool has_gain, Lanes gain) {
    const Lanes signal = (type == type_rgb8 ? sums / 3.0f : sums) - dark;
    if (!has_gain) return signal;
    return gain != 0.0f ? signal * gain : (Lanes)0.0f;
}

// The corrected pixels that lie `step` after each of WIDE `corners`.
INLINE Lanes corrected_at(global const uchar* raw, uint type, const uint* corners, uint step,
                          global const float* dark, float offset, global const float* gain) {
    Values sums;
    Values darks;
    Values gains;
#pragma unroll
    for (uint lane = 0; lane < WIDE; ++lane) {
        const uint pixel = corners[lane] + step;
        sums.each[lane] = channel_sum(raw, type, pixel);
        darks.each[lane] = dark ? dark[pixel] : offset;
        gains.each[lane] = gain ? gain[pixel] : 0.0f;
    }
    return corrected(sums.all, type, darks.all, gain != 0, gains.all);
}

// `shrink` is a power of two that keeps the sum of a block from overflowing.
KERNEL void correct(global const uchar* restrict frame, uint raw_offset, uint type, uint raw_width,
                    global const Lanes* restrict dark, float offset, global const Lanes* restrict gain,
                    uint bin, float shrink, uint pixels, global Lanes* restrict result) {
    global const uchar* const raw = frame + raw_offset;
    if (bin == 1) {
        FOR_EACH_LANES(i, pixels) {
            if (dark) PREFETCH_AHEAD(dark + i);
            if (gain) PREFETCH_AHEAD(gain + i);
            const Lanes value =
                corrected(channel_sums(raw, type, i * WIDE), type, dark ? dark[i] : (Lanes)offset, gain != 0,
                          gain ? gain[i] : (Lanes)0.0f);
            store_result(result + i, value, pixels);
        }
        return;
    }
    const uint width = raw_width / bin;
    FOR_EACH_LANES(i, pixels) {
        uint corners[WIDE];
#pragma unroll
        for (uint lane = 0; lane < WIDE; ++lane) {
            const uint block = lane == 0 ? i * WIDE : LESSER(i * WIDE + lane, pixels - 1);
            corners[lane] = (block / width * raw_width + block % width) * bin;
        }
        Lanes2 sum = lanes2(0.0f, 0.0f);
        for (uint y = 0; y < bin; ++y) {
            for (uint x = 0; x < bin; ++x) {
                const Lanes value =
                    corrected_at(raw, type, corners, y * raw_width + x, (global const float*)dark, offset,
                                 (global const float*)gain);
                sum = add_exactly(sum, value * shrink);
            }
        }
        result[i] = (sum.x + sum.y) / (bin * bin * shrink);
    }
}
