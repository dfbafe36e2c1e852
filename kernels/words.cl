// Tiles of mono16 and int16. Everything here is exact.

typedef struct {
    int8 vectors[VECTORS];
} Tile;

INLINE int8 load_words(global const uchar* from, uint v, uint bias) {
    return convert_int8(((global const ushort8*)from)[v]) ^ (int)bias;
}

INLINE void count_saturated(global const uchar* raw, uint valid, const FrameParams* params, Tally* tally) {
    int8 below = 0;
    for (uint v = 0; v < VECTORS; ++v) {
        below += (load_words(raw, v, params->input_bias) < (int)params->saturation) & valid_lanes(v, valid);
    }
    tally->saturated[0] += count_of(valid, below);
}

INLINE void load_tile(Tile* tile, global const uchar* from, uint bias) {
    for (uint v = 0; v < VECTORS; ++v) tile->vectors[v] = load_words(from, v, bias);
}

INLINE void store_tile(const Tile* tile, global uchar* to, uint bias) {
    for (uint v = 0; v < VECTORS; ++v)
        ((global ushort8*)to)[v] = convert_ushort8(tile->vectors[v] ^ (int)bias);
}

INLINE void operate(Tile* tile, global const uchar* reference, const FrameParams* params) {
    if (params->op != op_diff) return;
    for (uint v = 0; v < VECTORS; ++v) {
        const int8 difference = tile->vectors[v] - load_words(reference, v, params->input_bias);
        tile->vectors[v] = GREATER(difference, -difference);
    }
}

// Float division may differ between devices, so it only guesses, never too low, and the remainder decides.
INLINE int8 scaled(int8 value, const WordScale* scale) {
    const int8 above_lo = GREATER(value - scale->lo, (int8)0);
    const int8 numerator = LESSER(above_lo, (int8)scale->width) * 512 + scale->rounding;
    const int8 guess = convert_int8(convert_float8(numerator) * scale->reciprocal + 0.5f);
    return guess + (numerator < guess * (2 * scale->width));
}

// The limits are whole numbers, or infinite.
INLINE int8 in_threshold(int8 value, const FrameParams* params) {
    const float8 level = convert_float8(value);
    return (level >= params->threshold_lo) & (level <= params->threshold_hi);
}

INLINE void colour(const Tile* tile, local const uint* palette, const FrameParams* params,
                   global uchar* image) {
    Indices entries;
    for (uint v = 0; v < VECTORS; ++v) {
        const int8 index = scaled(tile->vectors[v], &params->word_lut);
        entries.vectors[v] =
            in_threshold(tile->vectors[v], params) ? palette_threshold : LESSER(index, (int8)255);
    }
    paint(&entries, palette, image);
}

INLINE Moments merged(Moments a, Moments b) {
    a.sum += b.sum;
    a.squares += b.squares;
    a.count += b.count;
    a.min = LESSER(a.min, b.min);
    a.max = GREATER(a.max, b.max);
    return a;
}

INLINE Moments moments_of(const Tile* tile, uint valid) {
    int8 lowest = 65535;
    int8 highest = 0;
    uint8 sum = 0;
    uint8 squares_low = 0;  // Halves of the squares, which add up without overflow.
    uint8 squares_high = 0;
    for (uint v = 0; v < VECTORS; ++v) {
        const int8 inside = valid_lanes(v, valid);
        const int8 value = tile->vectors[v] & inside;
        lowest = LESSER(value | (~inside & 65535), lowest);
        highest = GREATER(value, highest);
        const uint8 square = as_uint8(value) * as_uint8(value);
        sum += as_uint8(value);
        squares_low += square & 65535u;
        squares_high += square >> 16;
    }
    const ulong squares = FOLD(PLUS, squares_low) + ((ulong)FOLD(PLUS, squares_high) << 16);
    return (Moments){FOLD(PLUS, sum), squares, valid, FOLD(LESSER, lowest), FOLD(GREATER, highest), 0, 0, 0};
}

INLINE void measure(const Tile* tile, uint valid, const FrameParams* params, local uint* bins, Tally* tally) {
    Indices found;
    int8 untinted = 0;
    for (uint v = 0; v < VECTORS; ++v) {
        const int8 value = tile->vectors[v];
        const int8 index = scaled(value, &params->word_bins);
        const int8 bin = value < params->word_bins.lo ? bin_below : index > 255 ? bin_above : index;
        found.vectors[v] = valid_lanes(v, valid) ? bin : bin_padding;
        untinted += ~in_threshold(value, params) & valid_lanes(v, valid);
    }
    count_bins(&found, bins);
    tally->in_threshold += count_of(valid, untinted);
    tally->moments = merged(tally->moments, moments_of(tile, valid));
}
