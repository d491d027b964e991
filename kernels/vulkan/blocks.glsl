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
    return widened(F16, pair_at(t, at));
}

/// Some bits of the levels from the i-th on. `span` consecutive levels take the same bits of consecutive bytes.
uvec4 plane(Tensor t, uint start, uint bits, uint span, uint i) {
    const uint run = i / span;
    const uint at = start + run / (8 / bits) * span + i % span;
    const uvec2 pairs = uvec2(pair_at(t, at), pair_at(t, at + 2));
    return pairs.xxyy >> (uvec4(0, 8, 0, 8) + run % (8 / bits) * bits) & (1u << bits) - 1;
}

/// The multiple of a K block's scale (`kind` 0) or offset (1) that one of its eight groups has.
float multiple_of(Tensor t, uint block, uint group, uint kind) {
    const uint both = byte_at(t, block + 4 + group % 4 + 4 * kind);
    return float(group < 4 ? both & 63u : (byte_at(t, block + 8 + group) >> (4 * kind) & 15u) | both >> 6 << 4);
}

vec4 dequantize4(Tensor t, uint at) {
    const uint format = format_of(t);
    const uint block = at / block_length(format) * block_bytes(format);
    const uint i = at % block_length(format);
    if (format == Q8_0) {
        return half_at(t, block) * (vec4(plane(t, block + 2, 8, 32, i) ^ 128u) - 128);
    }
    if (format == Q6_K) {
        const float multiple = float(byte_at(t, block + 192 + i / 16) ^ 128u) - 128;
        const uvec4 levels = plane(t, block, 4, 64, i) | plane(t, block + 128, 2, 32, i) << 4;
        return half_at(t, block + 208) * multiple * (vec4(levels) - 32);
    }
    if (block_length(format) == 256) {
        const uvec4 levels = format == Q4_K ? plane(t, block + 16, 4, 32, i)
                                            : plane(t, block + 48, 4, 32, i) | plane(t, block + 16, 1, 32, i) << 4;
        return half_at(t, block) * multiple_of(t, block, i / 32, 0) * vec4(levels) -
               half_at(t, block + 2) * multiple_of(t, block, i / 32, 1);
    }
    const uint end = block + block_bytes(format);
    uvec4 levels = plane(t, end - 16, 4, 16, i);
    if (format == Q5_1 || format == Q5_0) {
        levels |= (uvec4(byte_at(t, end - 20 + i / 8)) >> (uvec4(0, 1, 2, 3) + i % 8) & 1u) << 4;
    }
    if (format == Q5_1 || format == Q4_1) {
        return half_at(t, block) * vec4(levels) + half_at(t, block + 2);
    }
    return half_at(t, block) * (vec4(levels) - (format == Q5_0 ? 16 : 8));
}

/// As load4(), from any format. Rows of blocks are whole vectors.
vec4 load_weights(Tensor t, uint at, uint count) {
    return format_of(t) >= Q8_0 ? dequantize4(t, at) : load4(t, at, count);
}
