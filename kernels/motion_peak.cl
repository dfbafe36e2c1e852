// Finds the peaks of the sums that motion_correlate leaves. Each kernel is one work-group, which adds the
// parts in a fixed order, so that the same frames always give the same shift.

#include "loop.cl"

// A shift beyond the limit wins only if it is clearly better, since a regular pattern matches in many places.
#define BEYOND_LIMIT_WEIGHT 0.8f

// A batch is loaded before any of it is added, or a GPU would wait for each load in turn.
#define BATCH 16
INLINE float sum_of_parts(global const float* first, uint from, uint step, uint parts) {
    float sum = 0;
    for (uint part = from; part < parts; part += BATCH * step) {
        float batch[BATCH];
#pragma unroll
        for (uint i = 0; i < BATCH; ++i) batch[i] = first[LESSER(part + i * step, parts - 1) * match_sums];
#pragma unroll
        for (uint i = 0; i < BATCH; ++i) sum += part + i * step < parts ? batch[i] : 0.0f;
    }
    return sum;
}

// Where the parabola through three values peaks, from the middle one.
INLINE float parabola_peak(float before, float middle, float after) {
    const float bend = 2 * middle - before - after;
    return bend > 0 ? clamp(0.5f * (after - before) / bend, -1.0f, 1.0f) : 0.0f;
}

// The best shift of the cells within `reach`, in whole pixels. `totals` is room for a float for each shift.
KERNEL void motion_coarse_peak(global const float* restrict partial_sums, uint blocks, uint parts, int reach,
                               int limit, global float* totals, global int2* restrict shift) {
    local float best_totals[GROUP_CAPACITY];
    local int best_shifts[GROUP_CAPACITY];
    const int side = 2 * reach + 1;
    const uint own = get_local_id(0);
    float best_total = 0;
    int best = side * side / 2;
    FOR_EACH_IN_GROUP(i, side * side) {
        const int x = i % side;
        const int y = i / side;
        const uint block = y / match_side * blocks + x / match_side;
        const uint within = x % match_side * match_side + y % match_side;
        const float total = sum_of_parts(partial_sums + block * parts * match_sums + within, 0, 1, parts);
        totals[i] = total;
        const bool is_beyond = (int)max(abs(x - reach), abs(y - reach)) * match_cell > limit + match_cell;
        const float weighted = is_beyond ? BEYOND_LIMIT_WEIGHT * total : total;
        best = weighted > best_total ? i : best;
        best_total = GREATER(weighted, best_total);
    }
    best_totals[own] = best_total;
    best_shifts[own] = best;
    for (uint apart = get_local_size(0) / 2; apart > 0; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        if (own < apart && best_totals[own + apart] > best_totals[own]) {
            best_totals[own] = best_totals[own + apart];
            best_shifts[own] = best_shifts[own + apart];
        }
    }
    if (own != 0) return;
    global const float* const peak = totals + best_shifts[0];
    const int2 cell = (int2)(best_shifts[0] % side, best_shifts[0] / side) - reach;
    const float2 rest = (float2)(abs(cell.x) < reach ? parabola_peak(peak[-1], *peak, peak[1]) : 0.0f,
                                 abs(cell.y) < reach ? parabola_peak(peak[-side], *peak, peak[side]) : 0.0f);
    // Sums that overflowed give NaN, which the saturating conversion turns into 0.
    *shift = convert_int2_sat_rte((convert_float2(cell) + rest) * (float)match_cell);
}

// The polynomial that is 1 at `node` and 0 at the block's other shifts: its value, slope and bend at `at`.
INLINE float3 lagrange(int node, float at) {
    float3 p = (float3)(1, 0, 0);
    float at_node = 1;
    for (int other = 0; other < match_side; ++other) {
        if (other == node) continue;
        p = p * (at - other) + (float3)(0, p.x, 2 * p.y);
        at_node *= node - other;
    }
    return p * (1 / at_node);
}

// One step of Newton's method toward the peak of the polynomial through `scores`. Returns the step, and the
// polynomial's value at `at`. The whole group calls it, with room for the weights of both axes.
INLINE float3 step_to_peak(local const float* scores, float2 at, local float3* weights) {
    SYNC_GROUP();
    FOR_EACH_IN_GROUP(i, 2 * match_side) weights[i] = lagrange(i % match_side, i < match_side ? at.x : at.y);
    SYNC_GROUP();
    local const float3* const along_y = weights + match_side;
    float3 level = 0;   // The value, and the slope and the bend in x.
    float2 rising = 0;  // The slope in y, and its slope in x.
    float bend_y = 0;
#pragma unroll 1
    for (int x = 0; x < match_side; ++x) {
        float3 column = 0;
#pragma unroll
        for (int y = 0; y < match_side; ++y) column += scores[x * match_side + y] * along_y[y];
        const float3 along_x = weights[x];
        level += column.x * along_x;
        rising += column.y * along_x.xy;
        bend_y += column.z * along_x.x;
    }
    // The damping keeps the step finite along stripes, where the scores do not fall off.
    const float damping = 1e-4f * level.x;
    const float xx = damping - level.z;
    const float yy = damping - bend_y;
    const float determinant = xx * yy - rising.y * rising.y;
    const float2 step = (float2)(yy * level.y + rising.y * rising.x, xx * rising.x + rising.y * level.y);
    const bool is_summit = xx > 0 && determinant > 0;
    return (float3)(is_summit ? clamp(step / determinant, -0.5f, 0.5f) : (float2)0.0f, level.x);
}

// The peak's shift from the block's middle, and its score.
INLINE float3 peak_of(local const float* scores, local float3* weights) {
    int best = match_side * match_side / 2;
    float score = scores[best];
    for (int i = 0; i < match_side * match_side; ++i) {
        best = scores[i] > score ? i : best;
        score = GREATER(scores[i], score);
    }
    const float2 start = (float2)(best / match_side, best % match_side);
    const float2 lowest = fmax(start - 1.0f, 0.0f);
    const float2 highest = fmin(start + 1.0f, (float)(match_side - 1));
    float2 at = start;
#pragma unroll 1
    for (int round = 0; round < 4; ++round) {
        const float3 step = step_to_peak(scores, at, weights);
        at = clamp(at + step.xy, lowest, highest);
        score = step.z;
    }
    return (float3)(at - (float)match_reach, score);
}

INLINE bool is_some_energy(float energy) {
    return energy > 0 && energy < INFINITY;
}

#define SLICES (CPU_SHAPE ? 1 : max_group_size / match_sums)

// The match of the frame, from the block of whole shifts around `middle`. With `may_found`, a frame that
// meets an empty template is about to become the template, and so matches it.
KERNEL void motion_fine_peak(global const float* restrict partial_sums, uint parts,
                             global const int2* restrict middle, float limit, float least_score,
                             uint may_found, global Match* restrict match) {
    local float slices[SLICES][match_sums];
    local float sums[match_sums];
    local float scores[match_side * match_side];
    local float3 weights[2 * match_side];
    FOR_EACH_IN_GROUP(i, SLICES * match_sums) {
        slices[i / match_sums][i % match_sums] =
            sum_of_parts(partial_sums + i % match_sums, i / match_sums, SLICES, parts);
    }
    SYNC_GROUP();
    FOR_EACH_IN_GROUP(i, match_sums) {
        float sum = 0;
        for (int slice = 0; slice < SLICES; ++slice) sum += slices[slice][i];
        sums[i] = sum;
    }
    SYNC_GROUP();
    local const float* const energies = sums + match_side * match_side;
    // The frame's energy under the taper changes with the shift. Left out, that would move the peak.
    FOR_EACH_IN_GROUP(i, match_side * match_side) {
        const float rise = ((int)i / match_side - match_reach) * energies[energy_rise_x] +
                           ((int)i % match_side - match_reach) * energies[energy_rise_y];
        const float energy = energies[energy_of_frame] + 0.5f * GREATER(rise, -energies[energy_of_frame]);
        scores[i] = sums[i] / (sqrt(energy) * sqrt(energies[energy_of_model]));
    }
    SYNC_GROUP();
    const float3 peak = peak_of(scores, weights);
    if (get_local_id(0) != 0) return;

    // In steps of 1/128 pixel, so that a frame that has not moved is not interpolated.
    const float2 shift = rint((convert_float2(*middle) + peak.xy) * 128.0f) / 128.0f + 0.0f;
    const float2 allowed = clamp(shift, -limit, limit);
    const bool is_clamped = allowed.x != shift.x || allowed.y != shift.y;
    const bool has_features = is_some_energy(energies[energy_of_frame]);
    const bool has_model = is_some_energy(energies[energy_of_model]);
    // A match by chance lies anywhere in the search and a true one mostly near, so a far one must be clearer.
    const float distance = LESSER(GREATER(fabs(shift.x), fabs(shift.y)), 20.0f);
    const float needed = GREATER(least_score, LESSER(least_score * (1.0f + 0.03f * distance), 0.9f));
    const bool is_match = has_features && has_model && peak.z >= needed;
    match->dx = is_match ? allowed.x : 0.0f;
    match->dy = is_match ? allowed.y : 0.0f;
    match->score = is_match ? LESSER(peak.z, 1.0f) : 1.0f;
    match->state = !has_features                           ? match_featureless
                   : is_match && is_clamped                ? match_at_limit
                   : is_match || (may_found && !has_model) ? match_found
                                                           : match_lost;
}
