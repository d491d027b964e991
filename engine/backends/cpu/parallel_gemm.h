#pragma once

#include "engine/backends/cpu/kernel_builder.h"

#include <span>

namespace vernier::cpu {

/// Runs matrix products on the pool, as many blocks of their results. An operand that several blocks would each pack
/// is packed once, beforehand. No sum is split, so the packed GEMM's result does not depend on the threads.
///
/// It takes a list of terms. Each run of them from one that `starts` to one that `ends` is one sum.
class ParallelGemm {
public:
    using Terms = std::span<const kernels::Gemm>;
    static constexpr Index most_terms = 8;

    /// Only the sizes, strides and formats of `largest` are read. They bound the products that run() is given.
    /// One that `is_alone` is for run_alone().
    ParallelGemm(Terms largest, const Machine& machine, bool is_alone = false);
    ParallelGemm(const kernels::Gemm& largest, const Machine& machine) : ParallelGemm({&largest, 1}, machine) {}

    [[nodiscard]] Index workspace_floats() const {
        return copy_floats_ + waiting_floats_ + machine_.threads * (task_sums_floats_ + scratch_floats_);
    }
    [[nodiscard]] std::string describe() const;
    /// Predicted, in multiply-adds of one thread.
    [[nodiscard]] double cost() const { return cost_; }
    [[nodiscard]] bool is_packed() const { return method_ == Method::Packed; }
    [[nodiscard]] bool is_native() const {
        return (is_packed() || method_ == Method::Thin) && unit() != kernels::Unit::Fma;
    }

    void run(Terms terms, const Call& call, float* workspace) const;
    void run(const kernels::Gemm& product, const Call& call, float* workspace) const {
        run({&product, 1}, call, workspace);
    }
    /// On the calling thread.
    void run_alone(kernels::Gemm product, float* workspace) const;

private:
    enum class Method : std::uint8_t { Packed, Matvec, Thin, Cblas };

    /// How a result is cut into tasks. Fewer rows than were planned make lower blocks.
    struct Grid {
        Index row_parts = 1;
        Index row_multiple = 1;
        Index width = 0;

        [[nodiscard]] Index height(Index m) const { return round_up(ceil_div(m, row_parts), row_multiple); }
        [[nodiscard]] Index rows(const kernels::Gemm& term) const { return ceil_div(term.m, height(term.m)); }
        [[nodiscard]] Index columns(const kernels::Gemm& term) const { return ceil_div(term.n, width); }
        [[nodiscard]] Index tasks(const kernels::Gemm& term) const { return rows(term) * columns(term); }
        /// They go down a column, so that a thread's next task mostly has the same block of B.
        [[nodiscard]] kernels::Gemm block(const kernels::Gemm& term, Index task) const {
            return term.part(task % rows(term) * height(term.m), task / rows(term) * width, height(term.m), width);
        }
    };

    struct TermPlan {
        kernels::Blocking blocks;
        Grid grid;
        Index tasks = 0;
        bool ends = true;
        std::array<bool, 2> shares{}; ///< Whether A, and B, is packed beforehand.
        Index slab = 0;               ///< The most of its depth that is packed at a time.
    };

    static Method method_for(Terms terms, const Machine& machine);
    [[nodiscard]] const kernels::KernelSet& set() const { return *machine_.isa->kernels; }
    /// The integer one, if a term has that.
    [[nodiscard]] kernels::Unit unit() const;
    [[nodiscard]] Grid grid_for(const kernels::Gemm& deepest, Index tasks) const;
    void plan_sum(std::span<kernels::Gemm> terms, double all_work);
    void plan_memory(Terms terms);
    [[nodiscard]] Index copy_floats(const kernels::Gemm& term, const TermPlan& plan) const;
    [[nodiscard]] Index scratch_floats(kernels::Gemm term, const TermPlan& plan) const;
    [[nodiscard]] double cost_of(const kernels::Gemm& term, const TermPlan& plan) const;

    void pack_shared(std::span<kernels::Gemm> terms, const TermPlan* plans, const Call& call, float* copies) const;
    void run_round(std::span<kernels::Gemm> terms, const TermPlan* plans, const Call& call, float* workspace) const;
    void multiply(const kernels::Gemm& piece, float* scratch) const;

    Machine machine_;
    Method method_;
    bool is_alone_;
    std::vector<TermPlan> plans_;
    /// Whether the copies of all terms are too large to exist together. Each term then runs a slab at a time.
    bool in_slabs_ = false;
    Index copy_floats_ = 0;
    Index waiting_floats_ = 0;   ///< For sums between slabs.
    Index task_sums_floats_ = 0; ///< For a block's sums between terms.
    Index scratch_floats_ = 0;
    double cost_ = 0;
};

} // namespace vernier::cpu
