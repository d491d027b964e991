#pragma once

// A tensor's elements in another order or form.

#include "engine/core/block_source.h"
#include "engine/core/shape.h"
#include "engine/formats/stored_tensor.h"

namespace vernier {

/// Row i is row `row_of(i)` of the table. Rows of blocks stay as they are.
BlockSource rows_of(BlockSource table, Index width, std::function<Index(Index)> row_of);
/// Of a matrix of this shape, which it holds whole.
BlockSource transposed(const BlockSource& matrix, const Shape& shape);
/// Column j is column `column_of(j)` of the matrix. Blocks are made anew.
BlockSource columns_of(BlockSource matrix, Index width, std::function<Index(Index)> column_of);
BlockSource mapped(BlockSource values, std::function<double(double)> function);

/// One tensor of this shape, which takes `run` elements from each of the parts in turn. They have one size.
StoredTensor joined(std::vector<StoredTensor> parts, Index run, Shape shape);

} // namespace vernier
