// The activations, and the functions of which Vulkan promises too little: its tanh may overflow, and cancels near 0.

// As kernels::Activation.
const uint Relu = 0, Silu = 1, GeluTanh = 2, GeluErf = 3;

/// e^x - 1
vec4 expm1(vec4 x) {
    vec4 series = vec4(1);
    [[unroll]] for (int n = 9; n > 1; --n) {
        series = 1 + series * x * (1.0 / n);
    }
    return mix(exp(x) - 1, x * series, lessThan(abs(x), vec4(0.5)));
}

vec4 safe_tanh(vec4 x) {
    const vec4 e = expm1(-2 * abs(x));
    return e / (e + 2) * mix(vec4(-1), vec4(1), lessThan(x, vec4(0)));
}

/// The exponent is never positive, since a quotient is defined only for divisors below 2^126.
vec4 sigmoid(vec4 x) {
    const vec4 e = exp(-abs(x));
    return mix(vec4(1), e, lessThan(x, vec4(0))) / (1 + e);
}

/// The normal distribution's, to 1e-7, by formula 7.1.26 of Abramowitz and Stegun.
vec4 normal_cdf(vec4 x) {
    const vec4 t = 1 / (1 + 0.231641888 * abs(x));
    const vec4 tail = 0.5 * exp(-0.5 * x * x) * t *
                      (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    return mix(1 - tail, tail, lessThan(x, vec4(0)));
}

struct ValueAndSlope {
    vec4 value, slope;
};

/// NaN propagates.
ValueAndSlope evaluate(uint activation, vec4 x) {
    if (activation == Relu) {
        return ValueAndSlope(mix(x, vec4(0), lessThan(x, vec4(0))), vec4(greaterThan(x, vec4(0))));
    }
    if (activation == GeluErf) {
        const float density_at_zero = 0.398942280;
        const vec4 cdf = normal_cdf(x);
        return ValueAndSlope(x * cdf, cdf + x * density_at_zero * exp(-0.5 * x * x));
    }
    // (1 + tanh(u)) / 2 is sigmoid(2u).
    const float linear = activation == Silu ? 1 : 1.59576912; // 2 sqrt(2 / pi)
    const vec4 square = activation == Silu ? vec4(0) : linear * 0.044715 * x * x;
    const vec4 s = sigmoid(x * (linear + square));
    return ValueAndSlope(x * s, s + x * s * (1 - s) * (linear + 3 * square));
}

/// cap tanh(x / cap), or x itself if the cap is 0.
ValueAndSlope soft_capped(vec4 x, float cap) {
    if (cap == 0) {
        return ValueAndSlope(x, vec4(1));
    }
    const vec4 t = safe_tanh(x / cap);
    precise vec4 value = t * cap;
    return ValueAndSlope(value, 1 - t * t);
}
