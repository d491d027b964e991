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

Words address_of(Tensor t) {
    return dispatch.places[t].data;
}

uint load_word(Tensor t, uint at) {
    return address_of(t).at[at];
}

int load_int(Tensor t, uint at) {
    return int(load_word(t, at));
}

void store_word(Tensor t, uint at, uint word) {
    address_of(t).at[at] = word;
}

/// What an fp8 element is multiplied by.
float scale_of(Tensor t) {
    return uintBitsToFloat(dispatch.places[t].scale.at[0]);
}

uint load_bits(Tensor t, uint at) {
    if (format_of(t) <= TF32) {
        return load_word(t, at);
    }
    return format_of(t) <= F16 ? uint(Halves(address_of(t)).at[at]) : uint(Bytes(address_of(t)).at[at]);
}

vec4 values_of(Tensor t, uvec4 bits) {
    return widened(format_of(t), bits) * (format_of(t) > F16 ? scale_of(t) : 1);
}

/// A tensor that does not exist is zeros.
float load(Tensor t, uint at) {
    return exists(t) ? values_of(t, uvec4(load_bits(t, at))).x : 0;
}

/// `count` is how many elements there are from here on. Those beyond it are zero.
vec4 load4(Tensor t, uint at, uint count) {
    if (!exists(t)) {
        return vec4(0);
    }
    uvec4 bits = uvec4(0);
    if (!has_vectors(t)) {
        for (uint i = 0; i < 4; ++i) {
            bits[i] = mix(0u, load_bits(t, at + min(i, count - 1)), i < count);
        }
    } else if (format_of(t) <= TF32) {
        bits = FourWords(address_of(t)).at[at / 4];
    } else {
        bits = TwoWords(address_of(t)).at[at / 4].xxyy >> uvec4(0, 16, 0, 16) & 0xFFFFu;
    }
    return values_of(t, bits);
}

/// Zeros in place of the elements from `count` on.
vec4 first_of(vec4 x, uint count) {
    return mix(vec4(0), x, lessThan(uvec4(0, 1, 2, 3), uvec4(count)));
}

float sum_of(vec4 x) {
    return (x.x + x.y) + (x.z + x.w);
}

// The counts of a kernels::Tally.
const uint Underflowed = 0, Overflowed = 1, Updates = 2, RoundedAway = 3;

/// Adds the first `count` of some zeros and ones. A count has two words: whoever wraps the first carries to the second.
void tally(Tensor t, uint which, vec4 happened, uint count) {
    const uint more = uint(sum_of(first_of(happened, count)));
    if (more > 0) {
        if (atomicAdd(dispatch.places[t].tally.at[2 * which], more) + more < more) {
            atomicAdd(dispatch.places[t].tally.at[2 * which + 1], 1);
        }
    }
}

void store_bits(Tensor t, uint at, uint bits) {
    if (format_of(t) <= TF32) {
        store_word(t, at, bits);
    } else if (format_of(t) <= F16) {
        Halves(address_of(t)).at[at] = uint16_t(bits);
    } else {
        Bytes(address_of(t)).at[at] = uint8_t(bits);
    }
}

/// The bits that the tensor keeps of some values. It counts what they lose.
uvec4 bits_for(Tensor t, vec4 x, uint count) {
    const uvec4 bits = narrowed(format_of(t), format_of(t) > F16 ? x / scale_of(t) : x);
    if (has_tally(t)) {
        const uvec4 meant = floatBitsToUint(x) & 0x7FFFFFFFu;
        const uvec4 kept = floatBitsToUint(widened(format_of(t), bits)) & 0x7FFFFFFFu;
        const uvec4 infinity = uvec4(0x7F800000u);
        tally(t, Underflowed, vec4(notEqual(meant, uvec4(0))) * vec4(equal(kept, uvec4(0))), count);
        tally(t, Overflowed, vec4(lessThan(meant, infinity)) * vec4(greaterThanEqual(kept, infinity)), count);
    }
    return bits;
}

/// To a tensor that does not exist, it does nothing.
void store(Tensor t, uint at, float x) {
    if (exists(t)) {
        store_bits(t, at, bits_for(t, vec4(x), 1).x);
    }
}

void store4(Tensor t, uint at, uint count, vec4 x) {
    if (!exists(t)) {
        return;
    }
    const uvec4 bits = bits_for(t, x, count);
    if (!has_vectors(t)) {
        for (uint i = 0; i < min(count, 4); ++i) {
            store_bits(t, at + i, bits[i]);
        }
    } else if (format_of(t) <= TF32) {
        FourWords(address_of(t)).at[at / 4] = bits;
    } else {
        TwoWords(address_of(t)).at[at / 4] = bits.xz | bits.yw << 16;
    }
}
