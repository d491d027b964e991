#pragma once

// The exponential and the activations, a float at a time.

#include "kernels/common/types.h"
#include "kernels/cuda/hardware.h"

#include <cmath>

namespace vernier::kernels::cuda {

__device__ inline float fast_exp(float x) {
    constexpr float log2_e = 1.44269504F;
    return fast_exp2(x * log2_e);
}

struct ValueAndSlope {
    float value, slope;
};

__device__ inline float sigmoid(float x) {
    return __fdividef(1, 1 + fast_exp(-x));
}

/// Once inlined, a caller pays only for the half that it reads. NaN propagates.
__device__ __forceinline__ ValueAndSlope evaluate(Activation activation, float x) {
    switch (activation) {
    case Activation::Relu:
        return {x < 0 ? 0 : x, x > 0 ? 1.0F : 0.0F};
    case Activation::Silu: {
        const float s = sigmoid(x);
        return {x * s, s + x * s * (1 - s)};
    }
    case Activation::GeluTanh: {
        // (1 + tanh(u)) / 2 is sigmoid(2u).
        constexpr float linear = 1.59576912F; // 2 sqrt(2 / pi)
        constexpr float cubic = linear * 0.044715F;
        const float s = sigmoid(x * (linear + cubic * x * x));
        return {x * s, s + x * s * (1 - s) * (linear + 3 * cubic * x * x)};
    }
    default:
        constexpr float density_at_zero = 0.398942280F;
        const float cdf = 0.5F + 0.5F * erff(x * 0.707106781F);
        return {x * cdf, cdf + x * density_at_zero * fast_exp(-0.5F * x * x)};
    }
}

/// cap tanh(x / cap), or x itself if the cap is 0.
__device__ __forceinline__ ValueAndSlope soft_capped(float x, float cap) {
    if (cap == 0) {
        return {x, 1};
    }
    const float t = tanhf(x * __fdividef(1, cap));
    return {__fmul_rn(t, cap), 1 - t * t};
}

} // namespace vernier::kernels::cuda
