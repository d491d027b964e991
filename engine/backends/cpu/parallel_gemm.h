#pragma once

#include "engine/backends/cpu/kernel_builder.h"

namespace vernier::cpu {

/// Runs a matrix product on the pool, each thread a block of the result. No sum is split, so no thread waits for
/// another, and the packed GEMM's result does not depend on their number.
class ParallelGemm {
public:
    /// Only the sizes, strides and formats of `largest` are read. It bounds the products that run() is given.
    /// If they are ragged, each gets the grid that suits it.
    ParallelGemm(kernels::Gemm largest, const Machine& machine, bool is_ragged = false);

    [[nodiscard]] Index workspace_floats() const {
        return scratch_floats_ * (is_ragged_ ? machine_.threads : std::min(parts(), machine_.threads));
    }
    [[nodiscard]] std::string describe() const;
    /// Predicted, in multiply-adds of one thread.
    [[nodiscard]] double cost() const { return cost_; }
    [[nodiscard]] bool is_packed() const { return method_ == Method::Packed; }
    [[nodiscard]] bool is_native() const { return is_packed() && machine_.blocking.native; }

    void run(kernels::Gemm problem, const Call& call, float* workspace) const;
    /// One block, on the calling thread.
    void multiply(kernels::Gemm piece, float* scratch) const;

private:
    enum class Method : std::uint8_t { Packed, Matvec, Thin, Cblas };

    static Method method_for(const kernels::Gemm& problem, const Machine& machine);
    void choose_grid(const kernels::Gemm& problem);
    void run_on_grid(const kernels::Gemm& problem, const Call& call, float* workspace) const;
    [[nodiscard]] double cost_of(const kernels::Gemm& piece) const;
    [[nodiscard]] Index scratch_floats_for(const kernels::Gemm& piece) const;
    [[nodiscard]] Index parts() const { return row_parts_ * column_parts_; }
    /// Some blocks of a small product are empty.
    [[nodiscard]] kernels::Gemm block(const kernels::Gemm& problem, Index part) const;

    Machine machine_;
    Method method_; ///< Decided by the whole product, because a block's size depends on the threads.
    bool is_ragged_;
    Index row_parts_ = 1;
    Index column_parts_ = 1;
    kernels::Blocking blocks_;
    Index scratch_floats_ = 0;
    double cost_ = 0;
};

} // namespace vernier::cpu
