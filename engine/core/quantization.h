#pragma once

#include "engine/core/dtype.h"

namespace vernier {

/// Both take whole blocks. A block with a value that is not finite, or too large for an fp16 scale, comes back so.
/// `importance` says what an error costs in each column of a matrix, whose element `first` the values start at.
void quantize(std::span<const float> values, DType dtype, std::span<std::byte> blocks,
              std::span<const float> importance = {}, Index first = 0);
void dequantize(DType dtype, std::span<const std::byte> blocks, std::span<float> values);

/// The type for a matrix with rows of this length. A format of 256 weights gives way to one of 32 with a bit more, as
/// in llama.cpp. Empty if no block fits.
std::optional<DType> fitting_format(DType wanted, Index row_length);

} // namespace vernier
