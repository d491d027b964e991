// The random words of engine/core/random.h. A key is its low word and its high one.

uvec2 times(uvec2 a, uvec2 b) {
    uvec2 product;
    umulExtended(a.x, b.x, product.y, product.x);
    return uvec2(product.x, product.y + a.x * b.y + a.y * b.x);
}

uvec2 plus(uvec2 a, uvec2 b) {
    const uvec2 sum = a + b;
    return uvec2(sum.x, sum.y + uint(sum.x < a.x));
}

/// z ^ z >> shift
uvec2 folded(uvec2 z, uint shift) {
    return z ^ uvec2(z.x >> shift | z.y << (32 - shift), z.y >> shift);
}

uvec2 child_key(uvec2 key, uvec2 label) {
    uvec2 z = plus(key, times(uvec2(0x7F4A7C15u, 0x9E3779B9u), plus(label, uvec2(1, 0))));
    z = times(folded(z, 30), uvec2(0x1CE4E5B9u, 0xBF58476Du));
    z = times(folded(z, 27), uvec2(0x133111EBu, 0x94D049BBu));
    return folded(z, 31);
}

/// That of a kernels::gpu::RandomSite.
uvec2 key_of(Tensor key, uint label_low, uint label_high) {
    return child_key(uvec2(load_word(key, 0), load_word(key, 1)), uvec2(label_low, label_high));
}

uvec4 mixed(uvec4 x) {
    x = (x ^ x >> 16) * 0x85EBCA6Bu;
    x = (x ^ x >> 13) * 0xC2B2AE35u;
    return x ^ x >> 16;
}

/// Four, from this counter on.
uvec4 random_words(uvec2 key, uint counter) {
    return mixed(mixed(uvec4(0, 1, 2, 3) + counter + key.x) ^ key.y);
}

/// What dropout multiplies four elements of a row by.
vec4 dropout_factors(uvec2 key_of_row, uint column, uint threshold, float scale) {
    return scale * vec4(greaterThanEqual(random_words(key_of_row, column), uvec4(threshold)));
}
