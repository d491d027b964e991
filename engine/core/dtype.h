#pragma once

#include "engine/core/index.h"

#include <array>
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
    // GGUF's block formats, for frozen matrices. Each row is whole blocks of small integers that share their scales.
    Q8_0,
    Q6_K,
    Q5_1,
    Q5_0,
    Q5_K,
    Q4_1,
    Q4_0,
    Q4_K,
};

constexpr bool is_block(DType dtype) {
    return dtype >= DType::Q8_0;
}

/// From the most bits to the fewest.
inline constexpr std::array block_dtypes{DType::Q8_0, DType::Q6_K, DType::Q5_1, DType::Q5_0,
                                         DType::Q5_K, DType::Q4_1, DType::Q4_0, DType::Q4_K};

/// The elements that are stored together: 1, unless it is a block format.
Index block_length(DType dtype);
/// For whole blocks, with no fp8 scale.
Index bytes_for(DType dtype, Index elements);
Index elements_in(DType dtype, Index bytes);
/// For each element, with its share of a block's scales.
double bits_of(DType dtype);
/// Of an element. It is no block format.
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
/// It narrows as those above do, except that e4m3, which has no infinity, overflows to NaN. Blocks go by way of fp32.
void convert(DType from, std::span<const std::byte> source, DType to, std::span<std::byte> destination,
             double factor = 1);

} // namespace vernier
