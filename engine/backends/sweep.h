#pragma once

#include "engine/runtime/microbenchmark.h"
#include "kernels/common/sweep.h"

namespace vernier {

/// One of the equal parts of a STREAM kernel whose memory starts at `start`.
inline kernels::Sweep part_of_sweep(const Microbenchmark& request, std::byte* start, Index part = 0, Index parts = 1) {
    using enum Microbenchmark::Kind;
    const Index arrays = request.arrays();
    const Index count = request.memory.bytes / (parts * arrays * Index{sizeof(float)});
    float* a = reinterpret_cast<float*>(start) + part * arrays * count;
    return {.a = a,
            .b = arrays == 3 ? a + count : nullptr,
            .c = a + (arrays - 1) * count,
            .count = count,
            .passes = request.passes,
            .scales = request.kind == Scale || request.kind == Triad,
            .factor = Microbenchmark::factor};
}

} // namespace vernier
