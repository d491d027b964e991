#pragma once

// Single floats: testing them, and converting them to and from each format. Narrowing rounds to nearest even.

#include "kernels/common/types.h"
#include "kernels/cuda/hardware.h"

#include <cmath>

namespace vernier::kernels::cuda {

__device__ inline bool is_finite(float x) {
    return fabsf(x) < INFINITY;
}

__device__ inline bool is_nan(float x) {
    return x != x; // NOLINT(misc-redundant-expression): only NaN differs from itself
}

__device__ inline float from_bf16(std::uint16_t bits) {
    return __uint_as_float(std::uint32_t{bits} << 16U);
}

__device__ inline float from_fp16(unsigned bits) {
    return __half2float(__ushort_as_half(static_cast<std::uint16_t>(bits)));
}

/// Either format is an fp16 number cut short, e4m3 with an exponent that is lower by 8.
__device__ inline float from_fp8(Format format, unsigned bits) {
    if (format == Format::E5M2) {
        return from_fp16(bits << 8U);
    }
    const unsigned size = bits & 0x7FU;
    return size == 0x7FU ? NAN : 256 * from_fp16((bits & 0x80U) << 8U | size << 7U);
}

__device__ inline std::uint16_t to_bf16(float x) {
    return __bfloat16_as_ushort(__float2bfloat16_rn(x));
}

__device__ inline std::uint16_t to_fp16(float x) {
    return __half_as_ushort(__float2half_rn(x));
}

/// The GPU's conversion saturates. A scale leaves no finite number too large, so only infinity needs other treatment.
__device__ inline std::uint8_t to_fp8(Format format, float x) {
    if (format == Format::E4M3) {
        return is_finite(x) ? __nv_cvt_float_to_fp8(x, __NV_SATFINITE, __NV_E4M3) : 0x7F;
    }
    return is_finite(x) ? __nv_cvt_float_to_fp8(x, __NV_SATFINITE, __NV_E5M2)
                        : static_cast<std::uint8_t>(to_fp16(x) >> 8U);
}

__device__ inline float to_tf32(float x) {
    const std::uint32_t bits = __float_as_uint(x);
    return is_nan(x) ? NAN : __uint_as_float((bits + 0xFFFU + (bits >> 13U & 1U)) & 0xFFFFE000U);
}

/// What storing in fp32 or in 16 bits leaves of a number.
__device__ inline float rounded(Format format, float x) {
    return format == Format::BF16 ? from_bf16(to_bf16(x)) : (format == Format::F16 ? from_fp16(to_fp16(x)) : x);
}

} // namespace vernier::kernels::cuda
