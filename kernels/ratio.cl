// first / second, and NaN where the second is at or below `floor_level`.

#include "lanes.cl"

KERNEL void ratio(global const Lanes* restrict first, global const Lanes* restrict second, float floor_level,
                  uint pixels, global Lanes* restrict result) {
    FOR_EACH_LANES(i, pixels) {
        PREFETCH_AHEAD(first + i);
        PREFETCH_AHEAD(second + i);
        store_result(result + i, second[i] > floor_level ? first[i] / second[i] : (Lanes)NAN, pixels);
    }
}
