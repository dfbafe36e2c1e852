// Tiles of mono8 and rgb8. The host has folded range, gamma and colour map into one table by value.

typedef union {
    uchar16 vectors[VECTORS * CHANNELS];
    uchar bytes[TILE_PIXELS * CHANNELS];
} Tile;

INLINE void count_saturated(global const uchar* raw, uint valid, const FrameParams* params, Tally* tally) {
    if (valid < TILE_PIXELS) {
        for (uint i = 0; i < valid; ++i) {
#pragma unroll
            for (uint c = 0; c < CHANNELS; ++c) tally->saturated[c] += raw[i * CHANNELS + c] == 255;
        }
        return;
    }
#pragma unroll
    for (uint c = 0; c < CHANNELS; ++c) tally->saturated[c] += valid;  // As in count_of.
#pragma unroll
    for (uint part = 0; part < CHANNELS; ++part) {
        union {
            char16 vector;
            char lanes[16];
        } misses = {(char16)0};
        for (size_t v = 0; v < VECTORS; ++v) {
            misses.vector += ((global const uchar16*)raw)[v * CHANNELS + part] != (uchar16)255;
        }
#pragma unroll
        for (uint i = 0; i < 16; ++i) tally->saturated[(16 * part + i) % CHANNELS] += misses.lanes[i];
    }
}

INLINE void load_tile(Tile* tile, global const uchar* from, uint bias) {
    for (size_t v = 0; v < VECTORS * CHANNELS; ++v) tile->vectors[v] = ((global const uchar16*)from)[v];
}

INLINE void store_tile(const Tile* tile, global uchar* to, uint bias) {
    for (size_t v = 0; v < VECTORS * CHANNELS; ++v) ((global uchar16*)to)[v] = tile->vectors[v];
}

INLINE void operate(Tile* tile, global const uchar* reference, const FrameParams* params) {
    if (params->op != op_diff) return;
    for (size_t v = 0; v < VECTORS * CHANNELS; ++v) {
        const uchar16 a = tile->vectors[v];
        const uchar16 b = ((global const uchar16*)reference)[v];
        tile->vectors[v] = GREATER(a, b) - LESSER(a, b);
    }
}

#if TYPE == 1

INLINE void colour(const Tile* tile, local const uint* palette, const FrameParams* params,
                   global uchar* image) {
    for (size_t v = 0; v < VECTORS; ++v) {
        uint colours[LANES];
#pragma unroll
        for (uint i = 0; i < LANES; ++i) colours[i] = palette[tile->bytes[v * LANES + i]];
        store_colours(colours, image + 3 * LANES * v);
    }
}

#else

INLINE bool has_threshold(const FrameParams* params) {
    return params->threshold_lo <= params->threshold_hi;
}

INLINE bool in_threshold(const uchar* rgb, const FrameParams* params) {
    const float sum = rgb[0] + rgb[1] + rgb[2];
    return sum >= params->threshold_lo && sum <= params->threshold_hi;
}

// The usual case for colour: a grey map and no threshold, so that each byte goes through the table alone.
INLINE void colour_bytes(const uchar* bytes, local const uint* palette, global uchar* image) {
    uint words[3 * LANES / 4];
#pragma unroll
    for (uint i = 0; i < 3 * LANES / 4; ++i) {
        const uchar* four = bytes + 4 * i;
        words[i] = palette[four[0]] | palette[four[1]] << 8 | palette[four[2]] << 16 | palette[four[3]] << 24;
    }
    store_pixels(words, image);
}

INLINE void colour_pixels(const uchar* bytes, local const uint* palette, const FrameParams* params,
                          global uchar* image) {
    uint colours[LANES];
#pragma unroll
    for (uint i = 0; i < LANES; ++i) {
        const uchar* rgb = bytes + 3 * i;
        const uint plain = palette[rgb[0]] | palette[rgb[1]] << 8 | palette[rgb[2]] << 16;
        const uint tinted = in_threshold(rgb, params) ? palette[palette_threshold] : plain;
        colours[i] = params->by_mean ? palette[rgb[0] + rgb[1] + rgb[2]] : tinted;
    }
    store_colours(colours, image);
}

INLINE void colour(const Tile* tile, local const uint* palette, const FrameParams* params,
                   global uchar* image) {
    if (params->by_mean || has_threshold(params)) {
        for (size_t v = 0; v < VECTORS; ++v) {
            colour_pixels(tile->bytes + 3 * LANES * v, palette, params, image + 3 * LANES * v);
        }
    } else {
        for (size_t v = 0; v < VECTORS; ++v)
            colour_bytes(tile->bytes + 3 * LANES * v, palette, image + 3 * LANES * v);
    }
}

#endif

INLINE void count_whole_tile(const Tile* tile, local uint* bins) {
#if CPU_SHAPE
    // In memory order, each byte to the next table: the tables are laid out copy by copy, channel by channel.
    for (size_t first = 0; first < TILE_PIXELS * CHANNELS; first += COPIES * CHANNELS) {
#pragma unroll
        for (size_t i = 0; i < COPIES * CHANNELS; ++i) ++(bins + i * bin_count)[tile->bytes[first + i]];
    }
#else
#pragma unroll
    for (uint c = 0; c < CHANNELS; ++c) {
        uint lanes[LANES];
#pragma unroll
        for (uint i = 0; i < LANES; ++i) lanes[i] = tile->bytes[i * CHANNELS + c];
        count_lanes(lanes, c, bins);
    }
#endif
}

// Over all lanes, so that a GPU can unroll it and keep the tile in registers.
INLINE void count_last_tile(const Tile* tile, uint valid, local uint* bins) {
    for (size_t v = 0; v < VECTORS; ++v) {
#pragma unroll
        for (size_t i = 0; i < LANES * CHANNELS; ++i) {
            const size_t at = v * LANES * CHANNELS + i;
            if (at < valid * CHANNELS) LOCAL_INC(bins + i % CHANNELS * bin_count + tile->bytes[at]);
        }
    }
}

INLINE void measure(const Tile* tile, uint valid, const FrameParams* params, local uint* bins, Tally* tally) {
    if (valid == TILE_PIXELS) {
        count_whole_tile(tile, bins);
    } else {
        count_last_tile(tile, valid, bins);
    }
#if TYPE == 3
    if (!has_threshold(params)) return;
    for (size_t v = 0; v < VECTORS; ++v) {
#pragma unroll
        for (uint i = 0; i < LANES; ++i) {
            const size_t pixel = v * LANES + i;
            tally->in_threshold += pixel < valid && in_threshold(tile->bytes + 3 * pixel, params);
        }
    }
#endif
}
