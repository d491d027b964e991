#include "engine/backends/cpu/parallel_gemm.h"

#include "engine/backends/cpu/cblas.h"

#include <fmt/core.h>

#include <limits>

namespace vernier::cpu {
namespace {

/// Multiply-adds below which another thread costs more to wake than it saves.
constexpr double work_per_thread = 1 << 18;
/// The same for a product of one row, each of whose multiply-adds waits for memory.
constexpr double matvec_work_per_thread = 1 << 15;
/// Packing a value takes about as long as this many multiply-adds.
constexpr double packing_cost = 20;

Index part_size(Index extent, Index parts, Index tile) {
    return std::min(extent, round_up(ceil_div(extent, parts), tile));
}

} // namespace

ParallelGemm::ParallelGemm(const kernels::Gemm& largest, const Machine& machine)
    : machine_(machine), method_(method_for(largest, machine)) {
    const kernels::KernelSet& set = *machine.isa->kernels;
    const double work =
        static_cast<double>(largest.m) * static_cast<double>(largest.n) * static_cast<double>(largest.k);
    const double shares = work / (method_ == Method::Matvec ? matvec_work_per_thread : work_per_thread);
    const auto threads = static_cast<Index>(std::clamp(shares, 1.0, static_cast<double>(machine.threads)));
    const bool packs_a = largest.a.column_stride != 1 || !largest.a.is_plain();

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
    scratch_floats_ = whole_lines(scratch_floats_for(block(largest, 0)));
}

ParallelGemm::Method ParallelGemm::method_for(const kernels::Gemm& problem, const Machine& machine) {
    if (machine.cblas) {
        return Method::Cblas;
    }
    if (problem.accumulation != kernels::Format::F32) {
        return Method::Packed;
    }
    if (problem.m == 1 && problem.a.column_stride == 1) {
        return Method::Matvec;
    }
    const bool sums_over_rows = problem.a.row_stride == 1 && problem.b.column_stride == 1;
    return sums_over_rows && std::min(problem.m, problem.n) <= kernels::most_thin ? Method::Thin : Method::Packed;
}

Index ParallelGemm::scratch_floats_for(const kernels::Gemm& piece) const {
    const kernels::KernelSet& set = *machine_.isa->kernels;
    switch (method_) {
    case Method::Matvec:
        return set.matvec_scratch_floats(piece);
    case Method::Thin:
        return set.thin_gemm_scratch_floats(piece);
    case Method::Cblas:
        return cblas_scratch_floats(piece);
    default:
        return set.gemm_scratch_floats(piece);
    }
}

void ParallelGemm::multiply(const kernels::Gemm& piece, float* scratch) const {
    const kernels::KernelSet& set = *machine_.isa->kernels;
    switch (method_) {
    case Method::Matvec:
        return set.matvec(piece, scratch);
    case Method::Thin:
        return set.thin_gemm(piece, scratch);
    case Method::Cblas:
        return cblas_gemm(piece, set, scratch);
    default:
        return set.gemm(piece, scratch);
    }
}

std::string ParallelGemm::describe() const {
    if (method_ == Method::Matvec) {
        return fmt::format("one row times the matrix where it lies, in {} ranges of columns", column_parts_);
    }
    if (method_ == Method::Thin) {
        return fmt::format("a sum of outer products, with no packing, on a {} x {} grid of threads", row_parts_,
                           column_parts_);
    }
    return fmt::format("{} GEMM on a {} x {} grid of threads", machine_.cblas ? "CBLAS" : "packed", row_parts_,
                       column_parts_);
}

kernels::Gemm ParallelGemm::block(const kernels::Gemm& problem, Index part) const {
    const Index rows = part_size(problem.m, row_parts_, machine_.isa->kernels->gemm_tile_rows);
    const Index columns = part_size(problem.n, column_parts_, machine_.isa->kernels->gemm_tile_columns);
    const Index row = part / column_parts_ * rows;
    const Index column = part % column_parts_ * columns;
    return row < problem.m && column < problem.n ? problem.part(row, column, rows, columns) : kernels::Gemm{};
}

void ParallelGemm::run(const kernels::Gemm& problem, const Call& call, float* workspace) const {
    call.for_each(row_parts_ * column_parts_, [&](Index part, Index /*thread*/) {
        if (const kernels::Gemm piece = block(problem, part); piece.m > 0) {
            multiply(piece, workspace + part * scratch_floats_);
        }
    });
}

} // namespace vernier::cpu
