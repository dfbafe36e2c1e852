// a - m b, where a = (A - A0) / A0 and b = (B - B0) / B0 are the dF/F of two channels, and
//
//   m = sum(a b) / sum(b b) = (B0 / A0) sum((A - A0)(B - B0)) / sum((B - B0)^2)
//
// over the frames whose means are A0 and B0. The second form can be kept up frame by frame, although those
// means are not known before the last.

#include "lanes.cl"

// Adds frame number `frames`, counted from 1, by Welford's rule. It works on differences from the first
// frame, which is kept in `origin`, so that a faint change on a bright pixel keeps its digits. `moments`
// holds the means of those differences, and then the two sums.
KERNEL void fit_slope(global const Lanes* restrict first, global const Lanes* restrict second, uint frames,
                      uint pixels, global Lanes2* restrict origin, global Lanes4* restrict moments,
                      global Lanes* restrict slope) {
    FOR_EACH_LANES(i, pixels) {
        Lanes4 sums = lanes4(lanes2(0.0f, 0.0f), lanes2(0.0f, 0.0f));
        if (frames == 1) {
            origin[i] = lanes2(first[i], second[i]);
        } else {
            sums = moments[i];
        }
        const Lanes2 start = origin[i];
        const Lanes step_a = first[i] - start.x - sums.x;
        const Lanes step_b = second[i] - start.y - sums.y;
        const float weight = (float)(frames - 1) / frames;
        sums.x += step_a / (float)frames;
        sums.y += step_b / (float)frames;
        sums.z += step_a * step_b * weight;
        sums.w += step_b * step_b * weight;
        moments[i] = sums;
        slope[i] = sums.w == 0.0f ? (Lanes)0.0f : sums.z / sums.w * ((start.y + sums.y) / (start.x + sums.x));
    }
}

INLINE Lanes relative_change(Lanes value, Lanes baseline) {
    return baseline > 0.0f ? (value - baseline) / baseline : (Lanes)NAN;
}

KERNEL void regress(global const Lanes* restrict first, global const Lanes* restrict first_baseline,
                    global const Lanes* restrict second, global const Lanes* restrict second_baseline,
                    global const Lanes* restrict slope, uint pixels, global Lanes* restrict result) {
    FOR_EACH_LANES(i, pixels) {
        const Lanes a = relative_change(first[i], first_baseline[i]);
        const Lanes b = relative_change(second[i], second_baseline[i]);
        store_result(result + i, a - slope[i] * b, pixels);
    }
}
