// Paints each pixel of a picture whose bin x bin block of raw pixels has a value at `level` or above.

#include "sample.cl"

INLINE bool is_saturated(global const uchar* raw, uint type, uint pixel, float level) {
    if (type != type_rgb8) return channel_sum(raw, type, pixel) >= level;
    return raw[3 * pixel] >= level || raw[3 * pixel + 1] >= level || raw[3 * pixel + 2] >= level;
}

KERNEL void mark_saturated(global const uchar* restrict frame, uint raw_offset, uint type, uint raw_width,
                           uint bin, float level, uint colour, uint pixels, global uchar* restrict image,
                           uint image_offset) {
    global const uchar* const raw = frame + raw_offset;
    const uint width = raw_width / bin;
    FOR_EACH(i, pixels) {
        const uint corner = bin == 1 ? i : (i / width * raw_width + i % width) * bin;
        bool saturated = false;
        for (uint y = 0; y < bin; ++y) {
            for (uint x = 0; x < bin; ++x)
                saturated |= is_saturated(raw, type, corner + y * raw_width + x, level);
        }
        if (saturated) vstore3(as_uchar4(colour).xyz, i, image + image_offset);
    }
}
