#version 460

// A group takes a tile of one expert's gradient, through all of that expert's slots.

#include "tensors.glsl"

#include "product.glsl"

const Tensor Dy = 0, X = 1, DWeights = 2, Order = 3, Starts = 4;

ARGUMENTS {
    uint rows, columns, dy_repeats, x_repeats; // So many slots share a row.
} p;

uint expert, top, leftmost;

void emit(uint row, uint column, vec4 sums) {
    if (top + row < p.rows && leftmost + column < p.columns) {
        const uint at = (expert * p.rows + top + row) * p.columns + leftmost + column;
        store4(DWeights, at, p.columns - leftmost - column, sums);
    }
}

void run() {
    const uint across = ceil_div(p.columns, COLUMNS), down = ceil_div(p.rows, ROWS);
    expert = group() / across / down;
    top = group() / across % down * ROWS;
    leftmost = group() % across * COLUMNS;
    const uint start = load_word(Starts, expert), slots = load_word(Starts, expert + 1) - start;
    multiply(View(Dy, 0, slots, p.rows, p.rows, false, Order, start, p.dy_repeats), top,
             View(X, 0, slots, p.columns, p.columns, false, Order, start, p.x_repeats), leftmost, 0, slots);
}
