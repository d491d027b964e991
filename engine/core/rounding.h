#pragma once

#include "engine/core/dtype.h"

namespace vernier {

/// The numbers that a float type can hold, before any scale.
struct FloatFormat {
    int mantissa_bits;
    int least_exponent; ///< Of a normal number.
    double largest;

    /// The least subnormal number. Half of it, or less, rounds to zero.
    [[nodiscard]] double least() const;
    /// The distance between the two numbers that enclose `x`.
    [[nodiscard]] double spacing(double x) const;
    /// The largest relative error of rounding a normal number to nearest.
    [[nodiscard]] double unit_roundoff() const { return spacing(1) / 2; }
};

/// A block format's weights are fp32 numbers.
FloatFormat format_of(DType dtype);

/// Whether every number of `narrow`, at any scale, is one of `wide`.
bool holds(DType wide, DType narrow);

/// The nearest number of a float type, or the even one of two. It overflows as storing does.
double round_to(DType dtype, double x);
/// One of the two numbers that enclose `x`, chosen by 16 random bits so that the mean over all of them is `x`.
double round_stochastically(DType dtype, double x, std::uint32_t random);

/// The scale of an fp8 tensor with this largest finite magnitude: the least power of two that lets it fit. A power of
/// two adds no rounding of its own, and storing a stored tensor again changes nothing.
float scale_for(DType dtype, double largest_magnitude);

} // namespace vernier
