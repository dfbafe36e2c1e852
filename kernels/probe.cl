// The result's channels, and the operation's input, at a list of pixels.

#include "sample.cl"

KERNEL void probe(global const uchar* result, uint result_type, global const uchar* input, uint input_type,
                  global const uint* restrict pixels, uint count, global float4* restrict values) {
    FOR_EACH(i, count) {
        const uint pixel = pixels[i];
        const float3 channels = result_type == type_rgb8
                                    ? convert_float3(vload3(pixel, result))
                                    : (float3)(grey(result, result_type, pixel), 0.0f, 0.0f);
        values[i] = (float4)(channels, grey(input, input_type, pixel));
    }
}
