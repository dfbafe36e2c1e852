// Adds a frame that has been moved back to the template, which is each pixel's mean over the frames that had
// a finite value there. A frame with no features adds nothing, nor does one that moved beyond the limit. One
// that matched nowhere is added, or a template that began with noise would never get better.

#include "lanes.cl"

KERNEL void motion_template(global const Lanes* restrict moved, global const Match* restrict match,
                            uint is_first, uint pixels, global Lanes* restrict counts,
                            global Lanes* restrict mean) {
    const bool adds = match->state == match_found || match->state == match_lost;
    FOR_EACH_LANES(i, pixels) {
        const Lanes value = adds ? moved[i] : (Lanes)NAN;
        const Lanes count = is_first ? (Lanes)0.0f : counts[i];
        const Lanes before = is_first ? (Lanes)NAN : mean[i];
        const Lanes after = count == 0.0f ? value : before + (value - before) / (count + 1.0f);
        counts[i] = value - value == 0.0f ? count + 1.0f : count;
        mean[i] = value - value == 0.0f ? after : before;
    }
}
