#version 460

// An einsum that is no matrix product. LANES threads share the sum of an element of the output.

#include "tensors.glsl"

#include "loops.glsl"
#include "reduce.glsl"

const Tensor A = 0, B = 1, Own = 2, Dividend = 3, Out = 4, Kept = 5, Summed = 6, Ranges = 7, Terms = 8;
const uint Matches = 2; // After Sum and Max, as in kernels::Combine.
layout(constant_id = 6) const uint COMBINE = Sum;
layout(constant_id = 7) const uint LANES = 1;

ARGUMENTS {
    Loop lane, run;
    uint elements, kept_count, summed_count, sums, range_count;
    float scale;
} p;

void run() {
    const uint how = COMBINE == Max ? Max : Sum;
    const uint wanted = group() * (THREADS / LANES) + thread() / LANES;
    const uint index = min(wanted, p.elements - 1);
    const uint kept_lanes = p.lane.result != 0 ? p.lane.extent : 1;
    const uint summed_lanes = p.lane.extent / kept_lanes;
    const uint place = index / kept_lanes;
    const uint range = 3 * (place % p.range_count);
    const uint first = load_word(Ranges, range + 1), listed = load_word(Ranges, range + 2) - first;
    const uvec3 at = offsets_at(Kept, 0, p.kept_count, place / p.range_count);
    const uint result = at.z + load_word(Ranges, range) + index % kept_lanes;
    const float own = load(Own, result);

    float total = COMBINE == Max ? -INFINITY : 0;
    for (uint i = thread() % LANES; i < p.sums * p.run.extent * listed * summed_lanes; i += LANES) {
        const uint along = index % kept_lanes + i % summed_lanes;
        const uint turn = i / summed_lanes / listed;
        const uvec2 from = at.xy + offsets_at(Summed, 0, p.summed_count, turn / p.run.extent).xy +
                           TwoWords(address_of(Terms)).at[first + i / summed_lanes % listed] +
                           turn % p.run.extent * uvec2(p.run.a, p.run.b) + along * uvec2(p.lane.a, p.lane.b);
        const float x = load(A, from.x), y = exists(B) ? load(B, from.y) : 1;
        total = combined(how, total, COMBINE == Matches ? (x == own ? y : 0) : x * y);
    }
    if (LANES > 1) {
        total = across_lanes(how, total, LANES);
    }
    if (thread() % LANES == 0 && wanted < p.elements) {
        store(Out, result, exists(Dividend) ? load(Dividend, result) / total : total * p.scale);
    }
}
