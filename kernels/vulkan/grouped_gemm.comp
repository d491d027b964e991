#version 460

// A group takes a tile of one expert's slots. There are groups for the most tiles that any routing can make.

#define WEIGHTS 1

#include "tensors.glsl"

#include "product.glsl"

const Tensor X = 0, Weights = 1, Y = 2, Order = 3, Starts = 4;

ARGUMENTS {
    uint experts, depth, columns, y_stride, repeats; // `repeats` slots share a row of x.
    bool reversed;
} p;

uint first_slot, slots, leftmost;

void emit(uint row, uint column, vec4 sums) {
    if (row < slots && leftmost + column < p.columns) {
        const uint slot = load_word(Order, first_slot + row);
        store4(Y, slot * p.y_stride + leftmost + column, p.columns - leftmost - column, sums);
    }
}

void run() {
    const uint across = ceil_div(p.columns, COLUMNS);
    leftmost = group() % across * COLUMNS;
    uint expert = 0;
    for (uint tile = group() / across; expert < p.experts; ++expert) {
        const uint start = load_word(Starts, expert), count = load_word(Starts, expert + 1) - start;
        if (tile * ROWS < count) {
            first_slot = start + tile * ROWS;
            slots = count - tile * ROWS;
            break;
        }
        tile -= ceil_div(count, ROWS);
    }
    if (expert < p.experts) {
        const uvec2 size = p.reversed ? uvec2(p.depth, p.columns) : uvec2(p.columns, p.depth);
        multiply(View(X, 0, slots, p.depth, p.depth, true, Order, first_slot, p.repeats), 0,
                 view(Weights, expert * p.depth * p.columns, size.x, size.y, size.y, !p.reversed), leftmost,
                 0, p.depth);
    }
}
