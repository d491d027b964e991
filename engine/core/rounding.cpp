#include "engine/core/rounding.h"

#include "engine/core/error.h"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace vernier {
namespace {

double limited(DType dtype, double x) {
    if (std::abs(x) > format_of(dtype).largest) {
        return dtype == DType::E4M3 ? std::nan("") : std::copysign(HUGE_VAL, x);
    }
    return x;
}

} // namespace

double FloatFormat::least() const {
    return std::ldexp(1.0, least_exponent - mantissa_bits);
}

double FloatFormat::spacing(double x) const {
    return std::ldexp(1.0, std::clamp(std::ilogb(x), least_exponent, DBL_MAX_EXP - 1) - mantissa_bits);
}

FloatFormat format_of(DType dtype) {
    switch (is_block(dtype) ? DType::F32 : dtype) {
    case DType::F64:
        return {52, -1022, DBL_MAX};
    case DType::F32:
        return {23, -126, FLT_MAX};
    case DType::TF32:
        return {10, -126, 0x1.FFCp127};
    case DType::BF16:
        return {7, -126, 0x1.FEp127};
    case DType::F16:
        return {10, -14, 65504};
    case DType::E4M3:
        return {3, -6, 448};
    case DType::E5M2:
        return {2, -14, 57344};
    default:
        internal_fault("only a float type has a float format");
    }
}

bool holds(DType wide, DType narrow) {
    const int reach = is_scaled(narrow) ? format_of(DType::F32).least_exponent : format_of(narrow).least_exponent;
    return wide == narrow || (format_of(wide).mantissa_bits >= format_of(narrow).mantissa_bits &&
                              format_of(wide).least_exponent <= reach);
}

double round_to(DType dtype, double x) {
    const double spacing = format_of(dtype).spacing(x);
    return limited(dtype, std::nearbyint(x / spacing) * spacing);
}

double round_stochastically(DType dtype, double x, std::uint32_t random) {
    const double spacing = format_of(dtype).spacing(x);
    const double steps = std::floor(std::abs(x) / spacing + (random & 0xFFFFU) * 0x1p-16);
    return limited(dtype, std::copysign(steps * spacing, x));
}

float scale_for(DType dtype, double largest_magnitude) {
    // Below this, an element times the scale could be subnormal in fp32.
    constexpr double least_scale = 0x1p-110;
    if (largest_magnitude == 0) {
        return 1;
    }
    const double scale = std::ldexp(1.0, std::ilogb(largest_magnitude) - std::ilogb(format_of(dtype).largest));
    const bool fits = std::isfinite(round_to(dtype, largest_magnitude / scale));
    return static_cast<float>(std::max(fits ? scale : 2 * scale, least_scale));
}

} // namespace vernier
