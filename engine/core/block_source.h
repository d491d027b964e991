#pragma once

#include "engine/core/dtype.h"

#include <functional>

namespace vernier {

/// Tensors of any size move through a buffer this many elements long, which adds almost nothing to the peak.
constexpr Index block_elements = 1 << 19;

/// Fills `to` with a tensor's elements from `first` on, as `dtype`.
using BlockSource = std::function<void(Index first, DType dtype, std::span<std::byte> to)>;

} // namespace vernier
