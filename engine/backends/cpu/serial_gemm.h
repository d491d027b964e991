#pragma once

#include "engine/backends/cpu/kernel_builder.h"

namespace vernier::cpu {

/// Matrix products on the calling thread, for tasks that learn their sizes only as they run.
class SerialGemm {
public:
    /// `largest` bounds them, and has their formats. Either operand may be transposed, unless it is in blocks.
    SerialGemm(const kernels::Gemm& largest, const Machine& machine);

    [[nodiscard]] Index scratch_floats() const { return scratch_floats_; }
    void run(kernels::Gemm product, float* scratch) const;

private:
    const kernels::KernelSet* kernels_;
    /// For one row, a few and many. Scaling a weight to integers is repaid only over many, and for one it is not
    /// scaled.
    std::array<kernels::Blocking, 3> blocks_;
    Index scratch_floats_ = 0;
};

} // namespace vernier::cpu
