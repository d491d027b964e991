#version 460

// The threads at the start of an id's run add up that run, so no two write one element and no atomics are needed.

#include "tensors.glsl"

const Tensor Dy = 0, Table = 1, Ids = 2, Order = 3;

ARGUMENTS {
    uint rows, columns;
    int padding_id;
} p;

int id_at(uint rank) {
    return load_int(Ids, load_word(Order, rank));
}

void run() {
    const uvec2 here = place_of_vector(p.columns);
    if (here.x >= p.rows) {
        return;
    }
    const int id = id_at(here.x);
    if (id == p.padding_id || (here.x > 0 && id_at(here.x - 1) == id)) {
        return;
    }
    const uint count = p.columns - here.y;
    vec4 sums = vec4(0);
    for (uint rank = here.x; rank < p.rows && id_at(rank) == id; ++rank) {
        sums += load4(Dy, load_word(Order, rank) * p.columns + here.y, count);
    }
    const uint at = id * p.columns + here.y;
    store4(Table, at, count, load4(Table, at, count) + sums);
}
