// Testing floats, and converting four at a time to and from each format. Vulkan promises neither how its own
// conversions round nor that they keep subnormal numbers, so these work on the bits, and round to nearest even.

// As kernels::Format.
const uint F32 = 0, TF32 = 1, BF16 = 2, F16 = 3, E4M3 = 4, E5M2 = 5;
const uint Q8_0 = 6, Q6_K = 7, Q5_1 = 8, Q5_0 = 9, Q5_K = 10, Q4_1 = 11, Q4_0 = 12, Q4_K = 13;

#define INFINITY uintBitsToFloat(0x7F800000u)
#define NAN uintBitsToFloat(0x7FC00000u)
const float FLT_MAX = 3.40282347e38;

/// They are in the order of the magnitudes, with NaN above all.
uint magnitude_bits(float x) {
    return floatBitsToUint(x) & 0x7FFFFFFFu;
}

bool is_finite(float x) {
    return magnitude_bits(x) < 0x7F800000u;
}

bool is_nan(float x) {
    return magnitude_bits(x) > 0x7F800000u;
}

float power_of_two(int exponent) {
    return uintBitsToFloat(uint(exponent + 127) << 23);
}

uvec4 without_last(uvec4 bits, uint count) {
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1u)) >> count;
}

/// A format with fewer exponents than fp32's.
struct Small {
    uint width, fraction;
    int bias;
    uint first_special; // Infinity, or NaN where there is none.
};

Small small(uint format) {
    const uint fraction = mix(mix(3u, 2u, format == E5M2), 10u, format == F16);
    return Small(mix(8u, 16u, format == F16), fraction, mix(15, 7, format == E4M3),
                 mix(31u << fraction, 0x7Fu, format == E4M3));
}

vec4 widened(uint format, uvec4 bits) {
    if (format <= BF16) {
        return uintBitsToFloat(bits << 16 * uint(format == BF16));
    }
    const Small f = small(format);
    const uvec4 size = bits & ((1u << (f.width - 1)) - 1);
    const uvec4 moved = size << (23 - f.fraction);
    const uvec4 subnormal = floatBitsToUint(vec4(size) * power_of_two(1 - f.bias - int(f.fraction)));
    const uvec4 finite = mix(moved + (uint(127 - f.bias) << 23), subnormal, lessThan(size, uvec4(1u << f.fraction)));
    return uintBitsToFloat(mix(moved | 0x7F800000u, finite, lessThan(size, uvec4(f.first_special))) |
                           bits >> (f.width - 1) << 31);
}

/// fp8 saturates, as tensor cores' conversions do.
uvec4 narrowed(uint format, vec4 x) {
    const uvec4 bits = floatBitsToUint(x);
    const uvec4 magnitude = bits & 0x7FFFFFFFu;
    const bvec4 nan = greaterThan(magnitude, uvec4(0x7F800000u));
    if (format == F32) {
        return bits;
    }
    if (format <= BF16) {
        const uvec4 kept = mix(bits, uvec4(0x7FC00000u), nan);
        return without_last(kept, mix(16u, 13u, format == TF32)) << 13 * uint(format == TF32);
    }
    const Small f = small(format);
    const uvec4 subnormal = uvec4(roundEven(min(abs(x), 1.0) * power_of_two(f.bias - 1 + int(f.fraction))));
    const uvec4 normal = without_last(magnitude - (uint(127 - f.bias) << 23), 23 - f.fraction);
    const uvec4 largest = f.first_special - uint(format != F16) * uvec4(lessThan(magnitude, uvec4(0x7F800000u)));
    const uvec4 size = mix(min(normal, largest), subnormal, lessThan(abs(x), vec4(power_of_two(1 - f.bias))));
    return mix(size, uvec4((1u << (f.width - 1)) - 1), nan) | bits >> 31 << (f.width - 1);
}

vec4 rounded(uint format, vec4 x) {
    return widened(format, narrowed(format, x));
}
