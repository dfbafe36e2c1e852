// What is done to the pictures of several channels after their LUTs. The result may lie in the host's memory,
// so it is written once, by neighbours on neighbouring words.

#include "loop.cl"

INLINE uchar16 plus_picture(uchar16 sum, global const uchar16* picture, uint i) {
    return picture ? add_sat(sum, picture[i]) : sum;
}

// Adds the pictures that are not null, byte by byte, clamped at 255.
KERNEL void add_pictures(global const uchar16* a, global const uchar16* b, global const uchar16* c,
                         global const uchar16* d, uint vectors, global uchar16* restrict result) {
    FOR_EACH(i, vectors) {
        result[i] =
            plus_picture(plus_picture(plus_picture(plus_picture((uchar16)0, a, i), b, i), c, i), d, i);
    }
}

INLINE float brightness_at(global const float* first, global const float* second, float gain, uint pixel,
                           uint pixels) {
    if (pixel >= pixels) return 1.0f;
    const float positive = GREATER((first[pixel] + second[pixel]) * gain, 0.0f);
    return LESSER(positive, 1.0f);
}

// Multiplies the first `pixels` colours by (first + second) * gain, within 0 to 1, and copies the rest.
KERNEL void dim_picture(global const uchar4* restrict picture, global const float* restrict first,
                        global const float* restrict second, float gain, uint pixels, uint words,
                        global uchar4* restrict result) {
    FOR_EACH(i, words) {
        // A word has bytes of two pixels.
        const uint pixel = i + i / 3;
        const int4 is_of_next = (int4)(0, 1, 2, 3) + (int)(i % 3) >= 3;
        const float4 own = brightness_at(first, second, gain, pixel, pixels);
        const float4 next = brightness_at(first, second, gain, pixel + 1, pixels);
        result[i] = convert_uchar4(convert_float4(picture[i]) * (is_of_next ? next : own) + 0.5f);
    }
}
