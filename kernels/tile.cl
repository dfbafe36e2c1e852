// What the tiles of all pixel types share. TYPE is the number of bytes in a pixel.

#include "loop.cl"

#define CHANNELS (TYPE == 3 ? 3 : 1)
#define HAS_MOMENTS (TYPE == 2 || TYPE == 4)  // The histogram of 8-bit values already holds their statistics.
#define LANES (HAS_MOMENTS ? 8 : 16)
#define TILE_PIXELS (CPU_SHAPE ? cpu_tile_pixels : LANES)
#define VECTORS (TILE_PIXELS / LANES)
#define PALETTE_SIZE (TYPE == 3 ? palette_size : palette_nan + 1)

// A difference image is nearly constant, so that everyone wants the same bin. Copies of the histogram spread
// the work-items of a GPU, or the successive pixels of a CPU, over different counters.
#define COPIES (TYPE == 3 ? 4 : 8)
#define COPY_FOR(lane) ((CPU_SHAPE ? (lane) : (uint)get_local_id(0)) % COPIES)

// What one work-item has found so far.
typedef struct {
    uint saturated[3];
    uint in_threshold;
    bool differs;
    Moments moments;
} Tally;
#define TALLIES 5

// Four colours, 0xBBGGRR each, as twelve bytes.
INLINE void pack_colours(const uint* colours, uint* words) {
    words[0] = colours[0] | colours[1] << 24;
    words[1] = colours[1] >> 8 | colours[2] << 16;
    words[2] = colours[2] >> 16 | colours[3] << 8;
}

// Stores the three bytes of each of LANES pixels: word by word on a CPU, in wide stores on a GPU.
INLINE void store_pixels(const uint* words, global uchar* to) {
#pragma unroll
    for (uint i = 0; i < 3; ++i) {
#if CPU_SHAPE
#pragma unroll
        for (uint j = i * LANES / 4; j < (i + 1) * LANES / 4; ++j) ((volatile global uint*)to)[j] = words[j];
#elif LANES == 16
        ((global uint4*)to)[i] = (uint4)(words[4 * i], words[4 * i + 1], words[4 * i + 2], words[4 * i + 3]);
#else
        ((global uint2*)to)[i] = (uint2)(words[2 * i], words[2 * i + 1]);
#endif
    }
}

INLINE void store_colours(const uint* colours, global uchar* to) {
    uint words[3 * LANES / 4];
#pragma unroll
    for (uint i = 0; i < LANES / 4; ++i) pack_colours(colours + 4 * i, words + 3 * i);
    store_pixels(words, to);
}

// Counts LANES values of one channel. A GPU merges them into one atomic when they are all equal.
INLINE void count_lanes(const uint* lanes, uint channel, local uint* bins) {
    local uint* const table = bins + channel * bin_count;
#if !CPU_SHAPE
    uint spread = 0;
#pragma unroll
    for (uint i = 1; i < LANES; ++i) spread |= lanes[i] ^ lanes[0];
    if (spread == 0) {
        atomic_add(table + COPY_FOR(0) * CHANNELS * bin_count + lanes[0], LANES);
        return;
    }
#endif
#pragma unroll
    for (uint i = 0; i < LANES; ++i) LOCAL_INC(table + COPY_FOR(i) * CHANNELS * bin_count + lanes[i]);
}

#if HAS_MOMENTS
// A palette entry or a bin for each pixel of a tile.
typedef union {
    int8 vectors[VECTORS];
    uint lanes[TILE_PIXELS];
} Indices;

#define FOLD(op, v) op(op(op((v).s0, (v).s4), op((v).s1, (v).s5)), op(op((v).s2, (v).s6), op((v).s3, (v).s7)))
#define PLUS(a, b) ((a) + (b))

// A true lane is -1, so pixels are counted by adding the masks of those that miss. Negating a mask would do
// as well, but Oclgrind miscounts what that compiles to.
INLINE uint count_of(uint valid, int8 misses) {
    return valid + FOLD(PLUS, misses);
}

// All bits set in the lanes of vector `v` that lie inside the image.
INLINE int8 valid_lanes(uint v, uint valid) {
    return (int8)(0, 1, 2, 3, 4, 5, 6, 7) < (int8)((int)valid - (int)(LANES * v));
}

INLINE void paint(const Indices* entries, local const uint* palette, global uchar* image) {
    for (uint v = 0; v < VECTORS; ++v) {
        uint colours[LANES];
#pragma unroll
        for (uint i = 0; i < LANES; ++i) colours[i] = palette[entries->lanes[v * LANES + i]];
        store_colours(colours, image + 3 * LANES * v);
    }
}

INLINE void count_bins(const Indices* found, local uint* bins) {
    for (uint v = 0; v < VECTORS; ++v) count_lanes(found->lanes + v * LANES, 0, bins);
}
#endif
