// Copies a rectangle of bytes out of a frame, and packs its rows at byte `to` of `result`.

#include "loop.cl"

// A processor takes a row at a time, and a GPU's work-item 16 bytes of one.
KERNEL void copy_area(global const uchar* restrict frame, uint from, uint stride, uint row_bytes, uint rows,
                      global uchar* restrict result, uint to) {
    const uint piece_bytes = CPU_SHAPE ? row_bytes : 16;
    const uint pieces = (row_bytes + piece_bytes - 1) / piece_bytes;
    FOR_EACH(item, rows * pieces) {
        const uint row = item / pieces;
        global const uchar* const source = frame + from + (size_t)row * stride;
        global uchar* const target = result + to + (size_t)row * row_bytes;
        uint at = item % pieces * piece_bytes;
        const uint end = LESSER(at + piece_bytes, row_bytes);
        if ((((size_t)source | (size_t)target) & 15) == 0) {
            for (; at + 16 <= end; at += 16)
                *(global uint4*)(target + at) = *(global const uint4*)(source + at);
        }
        for (; at < end; ++at) target[at] = source[at];
    }
}
