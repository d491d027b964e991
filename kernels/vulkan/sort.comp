#version 460

// Orders some places by their ids, and by themselves within an id: each counts those that come before it. That is
// quadratic, but one dispatch over a list that fits in the cache. Further threads find where each id starts.

#include "tensors.glsl"

const Tensor Ids = 0, Order = 1, Starts = 2;

ARGUMENTS {
    uint count, starts;
} p;

void run() {
    const uint place = grid_thread();
    if (place >= p.count + p.starts) {
        return;
    }
    const bool is_start = place >= p.count;
    const int id = is_start ? int(place - p.count) : load_int(Ids, place);
    uint before = 0;
    for (uint other = 0; other < p.count; ++other) {
        const int theirs = load_int(Ids, other);
        before += uint(theirs < id || (theirs == id && other < place && !is_start));
    }
    if (is_start) {
        store_word(Starts, id, before);
    } else {
        store_word(Order, before, place);
    }
}
