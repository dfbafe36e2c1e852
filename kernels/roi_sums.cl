// Sums two images over pieces of ROIs, NaN skipped, a work-group to a piece. A piece is roi_piece_runs runs
// (first pixel, count), some of them perhaps empty. Sums of integers are exact.

#include "sample.cl"

// Keeps the sum of a piece from overflowing.
#define SHRINK (0.25f / (roi_piece_runs * roi_run_pixels))

INLINE RoiSum plus(RoiSum total, float sum, float rest, uint count) {
    const float2 added = add_exactly((float2)(total.sum, total.rest), sum);
    return (RoiSum){added.x, added.y + rest, total.count + count};
}

INLINE RoiSum plus_pixel(RoiSum total, float value) {
    return value == value ? plus(total, value * SHRINK, 0.0f, 1) : total;
}

KERNEL void roi_sums(global const uchar* first, uint first_type, global const uchar* second, uint second_type,
                     global const uint2* restrict runs, global RoiSum* restrict sums) {
    local RoiSum shared[2][CPU_SHAPE ? 1 : roi_group_size];
    RoiSum a = {0, 0, 0};
    RoiSum b = {0, 0, 0};
    for (uint r = 0; r < roi_piece_runs; ++r) {
        const uint2 run = runs[get_group_id(0) * roi_piece_runs + r];
        FOR_EACH_IN_GROUP(i, run.y) {
            a = plus_pixel(a, channel_sum(first, first_type, run.x + i));
            b = plus_pixel(b, channel_sum(second, second_type, run.x + i));
        }
    }
    shared[0][get_local_id(0)] = a;
    shared[1][get_local_id(0)] = b;
    SYNC_GROUP();
    FOR_EACH_IN_GROUP(image, 2) {
        RoiSum total = {0, 0, 0};
        for (uint i = 0; i < get_local_size(0); ++i) {
            total = plus(total, shared[image][i].sum, shared[image][i].rest, shared[image][i].count);
        }
        sums[2 * get_group_id(0) + image] = total;
    }
}
