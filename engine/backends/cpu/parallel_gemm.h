#pragma once

#include "engine/backends/cpu/recipe.h"

namespace vernier::cpu {

/// Runs a matrix product on the pool, each thread a block of the result. No sum is split, so no thread waits for
/// another, and the packed GEMM's result does not depend on their number.
class ParallelGemm {
public:
    /// Only the sizes and strides of `largest` are read. It bounds the products that run() is given.
    ParallelGemm(const kernels::Gemm& largest, const Machine& machine);

    [[nodiscard]] Index workspace_floats() const { return scratch_floats_ * row_parts_ * column_parts_; }
    [[nodiscard]] std::string describe() const;

    void run(const kernels::Gemm& problem, const Call& call, float* workspace) const;

private:
    /// Some blocks of a small product are empty.
    [[nodiscard]] kernels::Gemm block(const kernels::Gemm& problem, Index part) const;

    Machine machine_;
    Index row_parts_ = 1;
    Index column_parts_ = 1;
    Index scratch_floats_ = 0;
};

} // namespace vernier::cpu
