// Sums two images over pieces of ROIs, NaN skipped, a work-group to a piece. A piece is roi_piece_runs runs
// (first pixel, count), some of them perhaps empty. Sums of integers are exact.
//
// With -D PAIRED, a pixel of the first image counts only where the second has a value too, and there is a
// third sum: that of the second image over those same pixels.

#include "sample.cl"

#ifdef PAIRED
#define SUMS 3
#else
#define SUMS 2
#endif

// Keeps the sum of a piece from overflowing.
#define SHRINK (0.25f / (roi_piece_runs * roi_run_pixels))

// A RoiSum for each lane. Floats count exactly as far as the pixels of a piece.
typedef struct {
    Lanes2 total;
    Lanes count;
} LaneSums;

INLINE LaneSums plus_pixels(LaneSums sums, Lanes values) {
    const Lanes2 total = add_exactly(sums.total, values == values ? values * SHRINK : (Lanes)0.0f);
    return (LaneSums){total, sums.count + (values == values ? (Lanes)1.0f : (Lanes)0.0f)};
}

// The pixels of `run` from number `from` on, and NaN in the lanes beyond its end.
INLINE Lanes pixels_of(global const uchar* image, uint type, uint2 run, uint from) {
    if (WIDE == 1 || from + WIDE <= run.y) return channel_sums(image, type, run.x + from);
    Values values = {(Lanes)NAN};
    for (uint i = 0; from + i < run.y; ++i) values.each[i] = channel_sum(image, type, run.x + from + i);
    return values.all;
}

// Each run lies in another row, where a processor would not look by itself.
#define RUNS_AHEAD 3
INLINE void prefetch_run(global const uchar* image, uint type, uint2 run) {
    const size_t pixel_bytes = type == type_mono8 ? 1 : type == type_float32 ? 4 : type == type_rgb8 ? 3 : 2;
    prefetch_bytes(image + run.x * pixel_bytes, run.y * pixel_bytes + CACHE_LINE_BYTES);
}

// Stores WIDE sums.
INLINE void store_lanes(LaneSums sums, local RoiSum* to) {
    const Values sum = {sums.total.x};
    const Values rest = {sums.total.y};
    const Values count = {sums.count};
    for (uint i = 0; i < WIDE; ++i) to[i] = (RoiSum){sum.each[i], rest.each[i], (uint)count.each[i]};
}

INLINE RoiSum plus(RoiSum total, RoiSum part) {
    const Lanes2 added = add_exactly(lanes2(total.sum, total.rest), part.sum);
    const Values sum = {added.x};
    const Values rest = {added.y};
    return (RoiSum){sum.each[0], rest.each[0] + part.rest, total.count + part.count};
}

KERNEL void roi_sums(global const uchar* first, uint first_type, global const uchar* second, uint second_type,
                     global const uint2* restrict runs, global RoiSum* restrict sums) {
    local RoiSum shared[SUMS][CPU_SHAPE ? WIDE : roi_group_size];
    LaneSums a = {lanes2(0.0f, 0.0f), (Lanes)0.0f};
    LaneSums b = a;
#ifdef PAIRED
    LaneSums paired = a;
#endif
    global const uint2* const piece = runs + get_group_id(0) * roi_piece_runs;
    for (uint r = 0; r < roi_piece_runs; ++r) {
        const uint2 run = piece[r];
        if (CPU_SHAPE && r + RUNS_AHEAD < roi_piece_runs) {
            prefetch_run(first, first_type, piece[r + RUNS_AHEAD]);
            prefetch_run(second, second_type, piece[r + RUNS_AHEAD]);
        }
        FOR_EACH_IN_GROUP(i, (run.y + WIDE - 1) / WIDE) {
            Lanes x = pixels_of(first, first_type, run, i * WIDE);
            const Lanes y = pixels_of(second, second_type, run, i * WIDE);
#ifdef PAIRED
            paired = plus_pixels(paired, x == x ? y : x);
            x = y == y ? x : y;
#endif
            a = plus_pixels(a, x);
            b = plus_pixels(b, y);
        }
    }
    store_lanes(a, shared[0] + get_local_id(0));
    store_lanes(b, shared[1] + get_local_id(0));
#ifdef PAIRED
    store_lanes(paired, shared[2] + get_local_id(0));
#endif
    SYNC_GROUP();
    FOR_EACH_IN_GROUP(image, SUMS) {
        RoiSum total = {0, 0, 0};
        for (uint i = 0; i < get_local_size(0) * WIDE; ++i) total = plus(total, shared[image][i]);
        sums[SUMS * get_group_id(0) + image] = total;
    }
}
