// The operands of a product, a tile at a time in shared memory. They are dequantised, rounded, padded and turned as
// they are loaded, so nothing is ever staged.

#include "blocks.glsl"

layout(constant_id = 7) const uint ROUNDING = F32;
layout(constant_id = 8) const uint ROWS = 64;
layout(constant_id = 9) const uint COLUMNS = 64;
layout(constant_id = 10) const uint DEPTH = 16;

#ifndef TileVector
#define TileVector vec4
#endif

// Each has a line for each step of the sum.
shared TileVector left[DEPTH * ROWS / 4];
shared TileVector right[DEPTH * COLUMNS / 4];

/// A matrix as it is stored.
struct View {
    Tensor tensor;
    uint start, rows, columns, stride;
    bool sums_columns; // Or else its rows are summed over.
    /// If it exists, it lists the rows from `first_listed` on, as multiples of `repeats`.
    Tensor list;
    uint first_listed, repeats;
};

View view(Tensor tensor, uint start, uint rows, uint columns, uint stride, bool sums_columns) {
    return View(tensor, start, rows, columns, stride, sums_columns, Nothing, 0, 1);
}

/// As they are multiplied, and as if the matrix went on with zeros. Beyond it, it loads from its edge: with no branch,
/// a thread's loads can all be under way at once.
vec4 read4(View v, uint wanted_row, uint wanted_column) {
    const uint row = min(wanted_row, v.rows - 1), column = min(wanted_column, (v.columns - 1) / 4 * 4);
    const uint line = exists(v.list) ? load_word(v.list, v.first_listed + row) / v.repeats : row;
    const uint at = v.start + line * v.stride + column;
#ifdef WEIGHTS // The one operand that may be in blocks. A driver takes long to find that the others are not.
    const bool is_in_blocks = v.tensor == WEIGHTS && format_of(v.tensor) >= Q8_0;
#else
    const bool is_in_blocks = false;
#endif
    const vec4 x = is_in_blocks ? dequantize4(v.tensor, at) : load4(v.tensor, at, v.columns - column);
    const bool is_inside = row == wanted_row && column == wanted_column;
    return mix(vec4(0), format_of(v.tensor) == ROUNDING ? x : rounded(ROUNDING, x), bvec4(is_inside));
}

/// Four steps of the sum, for the four rows or columns of this place.
void put_square(bool is_left, uint first_step, uint place, mat4 square) {
    for (uint i = 0; i < unrolled(4); ++i) {
        if (is_left) {
            left[(first_step + i) * (ROWS / 4) + place] = TileVector(square[i]);
        } else {
            right[(first_step + i) * (COLUMNS / 4) + place] = TileVector(square[i]);
        }
    }
}

/// A thread takes squares of 4 x 4, which it can turn in its registers. Neighbours read neighbouring memory.
void fetch(bool is_left, View v, uint first, uint first_step) {
    const uint places = (is_left ? ROWS : COLUMNS) / 4;
    for (uint i = thread(); i < places * DEPTH / 4; i += THREADS) {
        const uint place = v.sums_columns ? i / (DEPTH / 4) : i % places;
        const uint step = 4 * (v.sums_columns ? i % (DEPTH / 4) : i / places);
        const uvec2 kept_and_summed = uvec2(first + 4 * place, first_step + step);
        const uvec2 at = v.sums_columns ? kept_and_summed : kept_and_summed.yx;
        mat4 square;
        for (uint row = 0; row < unrolled(4); ++row) {
            square[row] = read4(v, at.x + row, at.y);
        }
        put_square(is_left, step, place, v.sums_columns ? transpose(square) : square);
    }
}
