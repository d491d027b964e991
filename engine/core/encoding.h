#pragma once

#include "engine/core/shape.h"

namespace vernier {

/// Stores a whole tensor in `type.bytes()` bytes, choosing its scale if it has one.
void encode(std::span<const double> values, const TensorType& type, std::span<std::byte> stored);
void decode(std::span<const std::byte> stored, const TensorType& type, std::span<double> values);

/// 0 if no value is finite.
double largest_finite_magnitude(std::span<const double> values);

} // namespace vernier
