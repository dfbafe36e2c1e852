// Projections over time, with NaN skipped.
//
// Means and sums of squared deviations follow Welford's rule, so a bright, nearly flat signal loses no
// digits. Each is kept as two floats, the second holding what the first has no room for, so a long run does
// not drift. Deviations must lie between about 1e-18 and 1e18.
//
// The sums are planes of `stride` floats, all zero at the start. A plane reaches a row and two Lanes beyond
// the last pixel. gpu/present/device_projection.cpp gives the numbers of planes.

#include "sample.cl"

// The planes of `own`. Moments are a count, followed by a mean and a sum of squares of two planes each.
enum { own_moments = 0, own_max = 5, own_input = 6 };
// The planes that `pairs` has for each of four directions, over the frames in which both pixels have a value.
// Where those are all of a pixel's frames, its mean and squares are those in `own`, and are not kept twice.
enum { pair_count = 0, pair_products = 1, pair_here = 3, pair_there = 7, pair_planes = 11 };

#if CPU_SHAPE
typedef int8 Wholes;
#define LOAD(from) vload8(0, from)
#define STORE(value, to) vstore8(value, 0, to)
#define ANY(condition) any(condition)
#define AS_COUNTS as_int8
#define AS_LANES as_float8
#define TO_LANES convert_float8
#else
typedef int Wholes;
#define LOAD(from) (*(from))
#define STORE(value, to) (*(to) = (value))
#define ANY(condition) (condition)
#define AS_COUNTS as_int
#define AS_LANES as_float
#define TO_LANES convert_float
#endif
#define IS_FINITE(value) ((value) - (value) == 0.0f)

typedef struct {
    Wholes count;
    Lanes2 mean;
    Lanes2 squares;
} Running;

INLINE Lanes2 load_sum(global const float* from, size_t stride) {
    return lanes2(LOAD(from), LOAD(from + stride));
}

INLINE void store_sum(Lanes2 sum, global float* to, size_t stride) {
    STORE(sum.x, to);
    STORE(sum.y, to + stride);
}

INLINE Running load_running(global const float* from, size_t stride) {
    return (Running){AS_COUNTS(LOAD(from)), load_sum(from + stride, stride),
                     load_sum(from + 3 * stride, stride)};
}

// All but the count.
INLINE void store_sums(Running running, global float* to, size_t stride) {
    store_sum(running.mean, to, stride);
    store_sum(running.squares, to + 2 * stride, stride);
}

INLINE void store_running(Running running, global float* to, size_t stride) {
    STORE(AS_LANES(running.count), to);
    store_sums(running, to + stride, stride);
}

// WIDE pixels from `first` on, and NaN beyond the last.
INLINE Lanes greys(global const uchar* image, uint type, uint first, uint pixels) {
    if (type != type_rgb8 && first + WIDE <= pixels) return channel_sums(image, type, first);
    Values values = {(Lanes)NAN};
    for (uint i = 0; i < WIDE && first + i < pixels; ++i) values.each[i] = grey(image, type, first + i);
    return values.all;
}

// The second float is kept small, or it would drift in its turn.
INLINE Lanes2 grown(Lanes2 sum, Lanes step) {
    const Lanes2 added = add_exactly(sum, step);
    return add_exactly(lanes2(added.x, 0.0f), added.y);
}

INLINE Lanes deviation(Running running, Lanes value) {
    return (value - running.mean.x) - running.mean.y;
}

// Of a product of two deviations from the means of the `count` values before.
INLINE Lanes weight_after(Wholes count) {
    return TO_LANES(count) / TO_LANES(count + 1);
}

// With `?:` the compiler would add the condition itself, which Oclgrind takes for 255 in a vector.
INLINE Wholes counted(Wholes count, Wholes condition) {
    return select(count, count + 1, condition);
}

// An infinity stays in the mean, and makes the squares infinite or NaN.
INLINE Running with_value(Running running, Lanes value) {
    const Lanes step = value == value ? deviation(running, value) : (Lanes)0.0f;
    const Lanes mean_step = IS_FINITE(step) ? step / TO_LANES(running.count + 1) : value;
    return (Running){counted(running.count, value == value), grown(running.mean, mean_step),
                     grown(running.squares, step * (step * weight_after(running.count)))};
}

KERNEL void project_pixels(global const uchar* result, uint result_type, global const uchar* input,
                           uint input_type, uint pixels, uint plane_floats, global float* restrict own) {
    const size_t stride = plane_floats;
    FOR_EACH_LANES(i, pixels) {
        global float* const at = own + i * WIDE;
        const Lanes value = greys(result, result_type, i * WIDE, pixels);
        const Running before = load_running(at + own_moments * stride, stride);
        store_running(with_value(before, value), at + own_moments * stride, stride);
        const Lanes highest = LOAD(at + own_max * stride);
        STORE(before.count == 0 ? value : GREATER(value, highest), at + own_max * stride);
        const Running taken_in = load_running(at + own_input * stride, stride);
        store_running(with_value(taken_in, greys(input, input_type, i * WIDE, pixels)),
                      at + own_input * stride, stride);
    }
}

// Right, below left, below and below right. The pairs that wrap round a row's end are never read.
INLINE int2 pair_direction(uint direction) {
    return direction == 0 ? (int2)(1, 0) : (int2)((int)direction - 2, 1);
}

// One pixel's part of a pair with `count` frames so far. It returns the deviation of `shared`, which is the
// pixel's value if both have one, and otherwise NaN.
INLINE Lanes add_to_side(Lanes value, Lanes shared, Wholes count, global const float* own, global float* side,
                         size_t stride) {
    Running running = load_running(own, stride);
    const Wholes apart = running.count != count;
    if (!ANY(apart | ((value == value) & (shared != shared)))) return deviation(running, shared);
    const Lanes2 mean = load_sum(side, stride);
    const Lanes2 squares = load_sum(side + 2 * stride, stride);
    running = (Running){count, lanes2(apart ? mean.x : running.mean.x, apart ? mean.y : running.mean.y),
                        lanes2(apart ? squares.x : running.squares.x, apart ? squares.y : running.squares.y)};
    store_sums(with_value(running, shared), side, stride);
    return deviation(running, shared);
}

// It comes before project_pixels, since it needs the means of the earlier frames.
KERNEL void project_pairs(global const uchar* result, uint result_type, uint width, uint pixels,
                          uint plane_floats, global const float* restrict own, global float* restrict pairs) {
    const size_t stride = plane_floats;
    FOR_EACH_LANES(i, pixels) {
        const uint here = i * WIDE;
        const Lanes a = greys(result, result_type, here, pixels);
        for (uint direction = 0; direction < 4; ++direction) {
            const int2 step = pair_direction(direction);
            const uint there = here + step.y * width + step.x;
            global float* const pair = pairs + direction * pair_planes * stride + here;
            const Lanes b = greys(result, result_type, there, pixels);
            const Wholes both = (a == a) & (b == b);
            const Wholes count = AS_COUNTS(LOAD(pair + pair_count * stride));
            const Lanes step_a =
                add_to_side(a, both ? a : (Lanes)NAN, count, own + here, pair + pair_here * stride, stride);
            const Lanes step_b =
                add_to_side(b, both ? b : (Lanes)NAN, count, own + there, pair + pair_there * stride, stride);
            const Lanes product = both ? step_a * (step_b * weight_after(count)) : (Lanes)0.0f;
            global float* const products = pair + pair_products * stride;
            store_sum(grown(load_sum(products, stride), product), products, stride);
            STORE(AS_LANES(counted(count, both)), pair + pair_count * stride);
        }
    }
}

INLINE float side_spread(int count, global const float* own, global const float* side, size_t stride) {
    return sqrt(as_int(*own) == count ? own[3 * stride] : side[2 * stride]);
}

// A neighbour is left out if either pixel is constant over the frames that they share.
INLINE float mean_correlation(int2 at, int2 size, global const float* own, global const float* pairs,
                              size_t stride) {
    float sum = 0.0f;
    float neighbours = 0.0f;
    for (uint neighbour = 0; neighbour < 8; ++neighbour) {
        const int2 step = pair_direction(neighbour / 2);
        const int2 a = neighbour % 2 == 0 ? at : at - step;
        const int2 b = a + step;
        if (LESSER(a.x, b.x) < 0 || GREATER(a.x, b.x) >= size.x || a.y < 0 || b.y >= size.y) continue;
        const uint here = a.y * size.x + a.x;
        global const float* const pair = pairs + neighbour / 2 * pair_planes * stride + here;
        const int count = as_int(pair[pair_count * stride]);
        const float spread = side_spread(count, own + here, pair + pair_here * stride, stride) *
                             side_spread(count, own + b.y * size.x + b.x, pair + pair_there * stride, stride);
        if (!(spread > 0.0f && IS_FINITE(spread))) continue;
        sum += clamp(pair[pair_products * stride] / spread, -1.0f, 1.0f);
        neighbours += 1.0f;
    }
    return neighbours > 0.0f ? sum / neighbours : NAN;
}

// As ProjectionKind.
enum { kind_mean, kind_max, kind_std, kind_correlation, kind_input_mean };

KERNEL void finish_projection(uint kind, int2 size, uint plane_floats, global const float* restrict own,
                              global const float* restrict pairs, global float* restrict image) {
    const size_t stride = plane_floats;
    FOR_EACH(i, (uint)(size.x * size.y)) {
        global const float* const moments =
            own + (kind == kind_input_mean ? own_input : own_moments) * stride + i;
        const int count = as_int(*moments);
        float value = moments[stride];
        if (kind == kind_max) value = own[own_max * stride + i];
        if (kind == kind_std)
            value = count > 1 && IS_FINITE(value) ? sqrt(moments[3 * stride] / (float)(count - 1)) : NAN;
        if (kind == kind_correlation)
            value = mean_correlation((int2)(i % size.x, i / size.x), size, own, pairs, stride);
        image[i] = count > 0 ? value : NAN;
    }
}
