#pragma once

#include "engine/core/index.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace vernier {

enum class DType : std::uint8_t { F64, F32, F16, BF16, I32 };

Index size_of(DType dtype);
bool is_float(DType dtype);
/// "fp32", "bf16" and so on.
std::string_view name_of(DType dtype);
std::optional<DType> dtype_named(std::string_view name);

/// Narrowing rounds to nearest even, and overflows to infinity.
std::uint16_t to_fp16(float value);
std::uint16_t to_bf16(float value);
float from_fp16(std::uint16_t bits);
float from_bf16(std::uint16_t bits);

/// Converts every element. The spans hold the same number of elements, at any alignment.
void convert(DType from, std::span<const std::byte> source, DType to, std::span<std::byte> destination);

} // namespace vernier
