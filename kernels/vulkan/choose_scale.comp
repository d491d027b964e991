#version 460

// The scale of an fp8 tensor, as engine/core/rounding.h defines it.

#include "tensors.glsl"

const Tensor Largest = 0, Of = 1;

void run() {
    const int least_exponent = -110;
    const bool e4m3 = format_of(Of) == E4M3;
    const float largest = abs(load(Largest, 0));
    int exponent = 0;
    if (largest > 0 && is_finite(largest)) {
        // Halfway past the format's largest number, e4m3 still rounds down and e5m2 rounds up.
        const float fraction = frexp(largest, exponent);
        const bool fits = e4m3 ? fraction <= 464.0 / 512 : fraction < 61440.0 / 65536;
        exponent += (fits ? 0 : 1) - (e4m3 ? 9 : 16);
    }
    dispatch.places[Of].scale.at[0] = floatBitsToUint(power_of_two(max(exponent, least_exponent)));
}
