#pragma once

// A tensor's elements in another order or form.

#include "engine/core/block_source.h"
#include "engine/core/shape.h"

namespace vernier {

/// Row i is row `row_of(i)` of the table. Rows of blocks stay as they are.
BlockSource rows_of(BlockSource table, Index width, std::function<Index(Index)> row_of);
/// Of a matrix of this shape, which it holds whole.
BlockSource transposed(const BlockSource& matrix, const Shape& shape);
BlockSource plus(BlockSource values, double addend);

} // namespace vernier
