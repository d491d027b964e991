#include "engine/backends/cpu/parallel_gemm.h"

#include "engine/backends/cpu/cblas.h"

#include <fmt/core.h>

#include <limits>

namespace vernier::cpu {
namespace {

/// Multiply-adds below which another thread costs more to wake than it saves.
constexpr double work_per_thread = 1 << 18;
/// Packing a value takes about as long as this many multiply-adds.
constexpr double packing_cost = 20;

Index part_size(Index extent, Index parts, Index tile) {
    return std::min(extent, round_up(ceil_div(extent, parts), tile));
}

template <class Pointer>
Pointer advanced(Pointer pointer, Index by) {
    return pointer == nullptr ? nullptr : pointer + by;
}

} // namespace

ParallelGemm::ParallelGemm(const kernels::Gemm& largest, const Machine& machine) : machine_(machine) {
    const kernels::KernelSet& set = *machine.isa->kernels;
    const double work =
        static_cast<double>(largest.m) * static_cast<double>(largest.n) * static_cast<double>(largest.k);
    const auto threads =
        static_cast<Index>(std::clamp(work / work_per_thread, 1.0, static_cast<double>(machine.threads)));
    const bool packs_a = largest.a.column_stride != 1;

    // The grid whose largest block finishes first.
    double best = std::numeric_limits<double>::infinity();
    for (Index row_parts = 1; row_parts <= threads; ++row_parts) {
        const Index column_parts = threads / row_parts;
        const auto rows = static_cast<double>(part_size(largest.m, row_parts, set.gemm_tile_rows));
        const auto columns = static_cast<double>(part_size(largest.n, column_parts, set.gemm_tile_columns));
        const double time = rows * columns + packing_cost * (columns + (packs_a ? rows : 0));
        if (time < best) {
            best = time;
            row_parts_ = row_parts;
            column_parts_ = column_parts;
        }
    }
    scratch_floats_ = machine.cblas ? 0 : whole_lines(set.gemm_scratch_floats(block(largest, 0)));
}

std::string ParallelGemm::describe() const {
    return fmt::format("{} GEMM on a {} x {} grid of threads", machine_.cblas ? "CBLAS" : "packed", row_parts_,
                       column_parts_);
}

kernels::Gemm ParallelGemm::block(const kernels::Gemm& problem, Index part) const {
    const Index rows = part_size(problem.m, row_parts_, machine_.isa->kernels->gemm_tile_rows);
    const Index columns = part_size(problem.n, column_parts_, machine_.isa->kernels->gemm_tile_columns);
    const Index row = part / column_parts_ * rows;
    const Index column = part % column_parts_ * columns;
    if (row >= problem.m || column >= problem.n) {
        return {};
    }
    const Index at = row * problem.c_stride + column;
    kernels::Gemm result = problem;
    result.m = std::min(rows, problem.m - row);
    result.n = std::min(columns, problem.n - column);
    result.a.data = advanced(problem.a.data, row * problem.a.row_stride);
    result.b.data = advanced(problem.b.data, column * problem.b.column_stride);
    result.c = advanced(problem.c, at);
    result.bias = advanced(problem.bias, column);
    result.addend = advanced(problem.addend, at);
    result.activated = advanced(problem.activated, at);
    result.preactivation = advanced(problem.preactivation, at);
    return result;
}

void ParallelGemm::run(const kernels::Gemm& problem, const Call& call, float* workspace) const {
    call.for_each(row_parts_ * column_parts_, [&](Index part, Index /*thread*/) {
        const kernels::Gemm piece = block(problem, part);
        if (piece.m == 0) {
            return;
        }
        if (machine_.cblas) {
            cblas_gemm(piece, *call.kernels);
        } else {
            call.kernels->gemm(piece, workspace + part * scratch_floats_);
        }
    });
}

} // namespace vernier::cpu
