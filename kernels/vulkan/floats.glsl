// Single floats: testing them, and converting them to and from each format. Vulkan promises neither how its own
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

uint without_last(uint bits, uint count) {
    return (bits + (1u << (count - 1)) - 1 + (bits >> count & 1u)) >> count;
}

/// A format with fewer exponents than fp32's.
struct Small {
    uint width, fraction;
    int bias;
    uint first_special; // Infinity, or NaN where there is none.
};

Small small(uint format) {
    return format == F16 ? Small(16, 10, 15, 0x7C00u) : (format == E5M2 ? Small(8, 2, 15, 0x7Cu) : Small(8, 3, 7, 0x7Fu));
}

float widened(uint format, uint bits) {
    if (format <= BF16) {
        return uintBitsToFloat(format == BF16 ? bits << 16 : bits);
    }
    const Small f = small(format);
    const uint size = bits & ((1u << (f.width - 1)) - 1);
    const uint moved = size << (23 - f.fraction);
    const uint subnormal = floatBitsToUint(float(size) * power_of_two(1 - f.bias - int(f.fraction)));
    const uint finite = size < 1u << f.fraction ? subnormal : moved + (uint(127 - f.bias) << 23);
    return uintBitsToFloat((size < f.first_special ? finite : moved | 0x7F800000u) | bits >> (f.width - 1) << 31);
}

/// fp8 saturates, as tensor cores' conversions do.
uint narrowed(uint format, float x) {
    const uint bits = floatBitsToUint(x);
    if (format == F32) {
        return bits;
    }
    if (format <= BF16) {
        const uint kept = is_nan(x) ? 0x7FC00000u : bits;
        return format == TF32 ? without_last(kept, 13) << 13 : without_last(kept, 16);
    }
    const Small f = small(format);
    const uint subnormal = uint(roundEven(min(abs(x), 1.0) * power_of_two(f.bias - 1 + int(f.fraction))));
    const uint normal = without_last(magnitude_bits(x) - (uint(127 - f.bias) << 23), 23 - f.fraction);
    const uint largest = f.first_special - (format != F16 && is_finite(x) ? 1 : 0);
    const uint size = abs(x) < power_of_two(1 - f.bias) ? subnormal : min(normal, largest);
    return (is_nan(x) ? (1u << (f.width - 1)) - 1 : size) | bits >> 31 << (f.width - 1);
}

float rounded(uint format, float x) {
    return widened(format, narrowed(format, x));
}

vec4 rounded(uint format, vec4 x) {
    return vec4(rounded(format, x.x), rounded(format, x.y), rounded(format, x.z), rounded(format, x.w));
}
