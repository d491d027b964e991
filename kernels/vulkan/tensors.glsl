// Loading from a tensor of any format but blocks, and storing to one: an element at a time, or four.

#include "dispatch.glsl"
#include "floats.glsl"

layout(buffer_reference, buffer_reference_align = 1) buffer Bytes {
    uint8_t at[];
};
layout(buffer_reference, buffer_reference_align = 2) buffer Halves {
    uint16_t at[];
};
layout(buffer_reference, buffer_reference_align = 8) buffer TwoWords {
    uvec2 at[];
};
layout(buffer_reference, buffer_reference_align = 16) buffer FourWords {
    uvec4 at[];
};

uvec2 address_of(Tensor t) {
    return dispatch.places[t].data;
}

uint load_word(Tensor t, uint at) {
    return Words(address_of(t)).at[at];
}

int load_int(Tensor t, uint at) {
    return int(load_word(t, at));
}

void store_word(Tensor t, uint at, uint word) {
    Words(address_of(t)).at[at] = word;
}

/// What an fp8 element is multiplied by.
float scale_of(Tensor t) {
    return uintBitsToFloat(Words(dispatch.places[t].scale).at[0]);
}

/// A tensor that does not exist is zeros.
float load(Tensor t, uint at) {
    if (!exists(t)) {
        return 0;
    }
    if (format_of(t) <= TF32) {
        return uintBitsToFloat(load_word(t, at));
    }
    if (format_of(t) <= F16) {
        return widened(format_of(t), uint(Halves(address_of(t)).at[at]));
    }
    return scale_of(t) * widened(format_of(t), uint(Bytes(address_of(t)).at[at]));
}

/// `count` is how many elements there are from here on. Those beyond it are zero.
vec4 load4(Tensor t, uint at, uint count) {
    if (has_vectors(t) && format_of(t) <= TF32) {
        return uintBitsToFloat(FourWords(address_of(t)).at[at / 4]);
    }
    vec4 x = vec4(0);
    if (has_vectors(t) && format_of(t) <= F16) {
        const uvec2 words = TwoWords(address_of(t)).at[at / 4];
        [[unroll]] for (uint i = 0; i < 4; ++i) {
            x[i] = widened(format_of(t), words[i / 2] >> (i % 2 * 16) & 0xFFFFu);
        }
        return x;
    }
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        x[i] = mix(0, load(t, at + min(i, count - 1)), i < count);
    }
    return x;
}

// The counts of a kernels::Tally.
const uint Underflowed = 0, Overflowed = 1, Updates = 2, RoundedAway = 3;

/// A count has two words, and whoever wraps the first around carries into the second.
void count_if(bool happened, Tensor t, uint which) {
    if (happened && atomicAdd(Words(dispatch.places[t].tally).at[2 * which], 1) == 0xFFFFFFFFu) {
        atomicAdd(Words(dispatch.places[t].tally).at[2 * which + 1], 1);
    }
}

/// To a tensor that does not exist, it only counts what would be lost.
void store(Tensor t, uint at, float x) {
    const uint format = format_of(t);
    const uint bits = narrowed(format, format > F16 ? x / scale_of(t) : x);
    if (has_tally(t)) {
        const float kept = widened(format, bits);
        count_if(magnitude_bits(x) != 0 && magnitude_bits(kept) == 0, t, Underflowed);
        count_if(is_finite(x) && !is_finite(kept), t, Overflowed);
    }
    if (!exists(t)) {
        return;
    }
    if (format <= TF32) {
        store_word(t, at, bits);
    } else if (format <= F16) {
        Halves(address_of(t)).at[at] = uint16_t(bits);
    } else {
        Bytes(address_of(t)).at[at] = uint8_t(bits);
    }
}

void store4(Tensor t, uint at, uint count, vec4 x) {
    const uint format = format_of(t);
    if (!has_vectors(t) || has_tally(t) || format > F16) {
        [[dont_unroll]] for (uint i = 0; i < min(count, 4) && (exists(t) || has_tally(t)); ++i) {
            store(t, at + i, x[i]);
        }
        return;
    }
    const uvec4 bits = uvec4(narrowed(format, x.x), narrowed(format, x.y), narrowed(format, x.z), narrowed(format, x.w));
    if (format <= TF32) {
        FourWords(address_of(t)).at[at / 4] = bits;
    } else {
        TwoWords(address_of(t)).at[at / 4] = bits.xz | bits.yw << 16;
    }
}

/// Zeros in place of the elements from `count` on.
vec4 first_of(vec4 x, uint count) {
    return mix(vec4(0), x, lessThan(uvec4(0, 1, 2, 3), uvec4(count)));
}

float sum_of(vec4 x) {
    return (x.x + x.y) + (x.z + x.w);
}
