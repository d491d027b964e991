#pragma once

#include "engine/runtime/device.h"

namespace vernier {

/// A kernel that exists to be timed. It is no op, since it means nothing and no plan holds it.
struct Microbenchmark {
    enum class Kind : std::uint8_t {
        // STREAM's four, on fp32. `memory` is cut into parts, and each part into a, b if there is one, and c.
        Copy,  ///< c = a
        Scale, ///< c = 3 a
        Add,   ///< c = a + b
        Triad, ///< c = a + 3 b
        /// Adds 1 x 1 to sums in registers, and stores them in `memory` as floats. So they total half of its FLOPs.
        Peak,
        Empty, ///< Has nothing to do.
    };

    static constexpr float factor = 3;
    /// Each thread's part of a sweep is a multiple of this, which two or three arrays share in whole cache lines.
    static constexpr Index part_multiple = 1536;
    static constexpr Index peak_bytes = Index{4} << 20; ///< Enough `memory` for Peak.

    Kind kind = Kind::Empty;
    BufferView memory;        ///< Aligned to 64 bytes. A sweep moves each of its bytes once in each pass.
    DType input = DType::F32; ///< Of Peak, as in Arithmetic.
    Index passes = 1;         ///< In one launch, which may take longer than a pass over a small cache.

    [[nodiscard]] Index arrays() const { return kind == Kind::Add || kind == Kind::Triad ? 3 : 2; }
};

struct PreparedBenchmark {
    std::unique_ptr<Kernel> kernel; ///< Null if the device has no such kernel.
    double peak_flops = 0;          ///< In one pass of Peak.
    bool native = true;             ///< Whether Peak computes in the type that was asked for.
};

} // namespace vernier
