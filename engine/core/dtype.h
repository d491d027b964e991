#pragma once

#include "engine/core/index.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace vernier {

enum class DType : std::uint8_t {
    F64,
    F32,
    F16,
    BF16,
    I32,
    E4M3, ///< The fp8 that PyTorch calls e4m3fn: no infinity, and at most 448.
    E5M2,
    TF32, ///< fp32 with 10 bits of mantissa. Only a matrix product's inputs have it.
};

Index size_of(DType dtype);
bool is_float(DType dtype);
/// "fp32", "bf16" and so on.
std::string_view name_of(DType dtype);
std::optional<DType> dtype_named(std::string_view name);

/// The fp8 types have too little range to stand alone, so each such tensor has a scale that its elements are multiplied
/// by. It is an fp32 number, and lies after the elements, at scale_offset().
constexpr bool is_scaled(DType dtype) {
    return dtype == DType::E4M3 || dtype == DType::E5M2;
}

constexpr Index scale_bytes = 16;

constexpr Index scale_offset(Index elements) {
    return round_up(elements, scale_bytes);
}

/// Narrowing rounds to nearest even, and overflows to infinity.
std::uint16_t to_fp16(float value);
std::uint16_t to_bf16(float value);
float from_fp16(std::uint16_t bits);
float from_bf16(std::uint16_t bits);

/// Converts every element, times `factor`. The spans hold the same number of elements, at any alignment.
/// It narrows as those above do, except that e4m3, which has no infinity, overflows to NaN.
void convert(DType from, std::span<const std::byte> source, DType to, std::span<std::byte> destination,
             double factor = 1);

} // namespace vernier
