// Reading pixels of any type as floats, and adding them without losing digits.

#include "loop.cl"

// For rgb8 the sum of the channels, which is exact.
INLINE float channel_sum(global const uchar* image, uint type, uint pixel) {
    switch (type) {
        case type_mono8: return image[pixel];
        case type_mono16: return ((global const ushort*)image)[pixel];
        case type_int16: return ((global const short*)image)[pixel];
        case type_float32: return ((global const float*)image)[pixel];
        default: return image[3 * pixel] + image[3 * pixel + 1] + image[3 * pixel + 2];
    }
}

INLINE float grey(global const uchar* image, uint type, uint pixel) {
    const float sum = channel_sum(image, type, pixel);
    return type == type_rgb8 ? sum / 3.0f : sum;
}

// `total` is a sum and what rounding has dropped from it. An infinity stays one.
INLINE float2 add_exactly(float2 total, float value) {
    const float sum = total.x + value;
    const float taken = sum - total.x;
    const float dropped = (total.x - (sum - taken)) + (value - taken);
    return (float2)(sum, dropped == dropped ? total.y + dropped : 0.0f);
}
