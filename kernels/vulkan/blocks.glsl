// Reading GGUF's block formats, as kernels/common/blocks.h does. Every block is aligned to two bytes.

uint block_length(uint format) {
    return format == Q6_K || format == Q5_K || format == Q4_K ? 256 : 32;
}

uint block_bytes(uint format) {
    const uint bytes[] = {34, 210, 24, 22, 176, 20, 18, 144};
    return bytes[format - Q8_0];
}

uint byte_at(Tensor t, uint at) {
    return uint(Bytes(address_of(t)).at[at]);
}

uint pair_at(Tensor t, uint at) {
    return uint(Halves(address_of(t)).at[at / 2]);
}

float half_at(Tensor t, uint at) {
    return widened(F16, uvec4(pair_at(t, at))).x;
}

/// Some bits of the levels from the i-th on. `span` consecutive levels take the same bits of consecutive bytes.
uvec4 plane(Tensor t, uint start, uint bits, uint span, uint i) {
    const uint run = i / span;
    const uint at = start + run / (8 / bits) * span + i % span;
    const uvec2 pairs = uvec2(pair_at(t, at), pair_at(t, at + 2));
    return pairs.xxyy >> (uvec4(0, 8, 0, 8) + run % (8 / bits) * bits) & (1u << bits) - 1;
}

/// The multiples of a K block's scale and offset that one of its eight groups has.
vec2 multiples_of(Tensor t, uint block, uint group) {
    const uvec2 first = uvec2(byte_at(t, block + 4 + group % 4), byte_at(t, block + 8 + group % 4));
    const uvec2 rest = uvec2(byte_at(t, block + 12 + group % 4)) >> uvec2(0, 4) & 15u;
    return vec2(group < 4 ? first & 63u : rest | first >> 6 << 4);
}

/// Four levels from the i-th on. Those of q8_0 are moved up by 128.
uvec4 levels_at(Tensor t, uint block, uint i) {
    const uint format = format_of(t);
    const uint end = block + block_bytes(format);
    // The low bits end the block, except in q6_k. Where they start, how many there are, and their span:
    const uvec3 low = format == Q8_0 ? uvec3(block + 2, 8, 32)
                    : format == Q6_K ? uvec3(block, 4, 64)
                    : block_length(format) == 256 ? uvec3(end - 128, 4, 32) : uvec3(end - 16, 4, 16);
    uvec4 levels = plane(t, low.x, low.y, low.z, i) ^ 128 * uint(format == Q8_0);
    if (format == Q6_K || format == Q5_K) {
        levels |= plane(t, block + mix(16u, 128u, format == Q6_K), mix(1u, 2u, format == Q6_K), 32, i) << 4;
    } else if (format == Q5_1 || format == Q5_0) {
        levels |= (uvec4(byte_at(t, end - 20 + i / 8)) >> (uvec4(0, 1, 2, 3) + i % 8) & 1u) << 4;
    }
    return levels;
}

vec4 dequantize4(Tensor t, uint at) {
    const uint format = format_of(t);
    const uint block = at / block_length(format) * block_bytes(format);
    const uint i = at % block_length(format);
    const vec4 levels = vec4(levels_at(t, block, i));
    const float scale = half_at(t, block + 208 * uint(format == Q6_K));
    if (format == Q6_K) {
        return scale * (float(byte_at(t, block + 192 + i / 16) ^ 128u) - 128) * (levels - 32);
    }
    if (format == Q8_0 || format == Q5_0 || format == Q4_0) {
        return scale * (levels - (format == Q8_0 ? 128 : (format == Q5_0 ? 16 : 8)));
    }
    const vec2 multiples = block_length(format) == 256 ? multiples_of(t, block, i / 32) * vec2(1, -1) : vec2(1);
    return scale * multiples.x * levels + half_at(t, block + 2) * multiples.y;
}
