// Kernels that `bench` compares. None is part of a frame's way.

kernel void empty(global uchar* buffer) {}

// min(v, limit), in four manners.

kernel void threshold_byte(global const uchar* input, global uchar* output, uchar limit, uint bytes) {
    const uint i = get_global_id(0);
    if (i < bytes) output[i] = min(input[i], limit);
}

kernel void threshold_in_place(global const uchar* unused, global uchar* buffer, uchar limit, uint bytes) {
    const uint i = get_global_id(0);
    if (i < bytes) buffer[i] = min(buffer[i], limit);
}

kernel void threshold_strided(global const uchar* input, global uchar* output, uchar limit, uint bytes) {
    for (uint i = get_global_id(0); i < bytes; i += get_global_size(0)) output[i] = min(input[i], limit);
}

kernel void threshold_vector(global const uchar16* input, global uchar16* output, uchar limit, uint bytes) {
    const uint i = get_global_id(0);
    if (i < bytes / 16) output[i] = input[i] < limit ? input[i] : (uchar16)limit;
}

// The limit on shared memory: reads every input vector and writes every output vector, once, in `parts`
// strips or, with `interleaved`, with neighbouring work-items on neighbouring vectors.
kernel void stream(global const uint4* restrict input, uint input_vectors, global uint4* restrict output,
                   uint output_vectors, uint interleaved) {
    const uint parts = get_global_size(0);
    const uint step = interleaved ? parts : 1;
    const uint reads = interleaved ? input_vectors : (input_vectors + parts - 1) / parts;
    const uint writes = interleaved ? output_vectors : (output_vectors + parts - 1) / parts;
    uint from = get_global_id(0) * (interleaved ? 1 : reads);
    uint to = get_global_id(0) * (interleaved ? 1 : writes);
    const uint from_end = min(from + reads, input_vectors);
    const uint to_end = min(to + writes, output_vectors);
    uint4 seen = 0;
    for (; from < from_end && to < to_end; from += step, to += step) output[to] = seen ^= input[from];
    for (; from < from_end; from += step) seen ^= input[from];
    for (; to < to_end; to += step) output[to] = seen;
    if (seen.x == 1 && seen.y == 2 && seen.z == 3 && seen.w == 4)
        output[0] = seen;  // Keeps the last reads alive.
}
