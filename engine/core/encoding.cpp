#include "engine/core/encoding.h"

#include "engine/core/rounding.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace vernier {

void encode(std::span<const double> values, const TensorType& type, std::span<std::byte> stored) {
    const Index elements = type.shape.elements();
    float scale = 1;
    if (is_scaled(type.dtype)) {
        scale = scale_for(type.dtype, largest_finite_magnitude(values));
        std::memcpy(&stored[scale_offset(elements)], &scale, sizeof scale);
    }
    convert(DType::F64, std::as_bytes(values), type.dtype, stored.first(bytes_for(type.dtype, elements)), 1.0 / scale);
}

void decode(std::span<const std::byte> stored, const TensorType& type, std::span<double> values) {
    const Index elements = type.shape.elements();
    float scale = 1;
    if (is_scaled(type.dtype)) {
        std::memcpy(&scale, &stored[scale_offset(elements)], sizeof scale);
    }
    convert(type.dtype, stored.first(bytes_for(type.dtype, elements)), DType::F64, std::as_writable_bytes(values),
            scale);
}

double largest_finite_magnitude(std::span<const double> values) {
    double largest = 0;
    for (const double value : values) {
        largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
    }
    return largest;
}

} // namespace vernier
