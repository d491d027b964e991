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
constexpr Index fine_parts_per_thread = 4;

// What things take beside a multiply-add.
constexpr double packing_cost = 20;  ///< Of a value.
constexpr double reading_cost = 12;  ///< Of an element of A that is not packed, the first time.
constexpr double result_cost = 6;    ///< Of an element of C, for each block of depth.
constexpr double rereading_cost = 1; ///< Of an element of A, for each block of columns.
constexpr double native_product = 0.5;

Index part_size(Index extent, Index parts, Index tile) {
    return std::min(extent, round_up(ceil_div(extent, parts), tile));
}

} // namespace

ParallelGemm::ParallelGemm(kernels::Gemm largest, const Machine& machine, bool is_ragged)
    : machine_(machine), method_(method_for(largest, machine)), is_ragged_(is_ragged) {
    largest.blocking = machine.blocking;
    choose_grid(largest);
    const kernels::Gemm piece = block(largest, 0);
    blocks_ = machine.isa->kernels->gemm_blocks(piece);
    scratch_floats_ = whole_lines(scratch_floats_for(is_ragged ? largest : piece));
}

/// The one whose last block finishes first.
void ParallelGemm::choose_grid(const kernels::Gemm& problem) {
    const double work =
        static_cast<double>(problem.m) * static_cast<double>(problem.n) * static_cast<double>(problem.k);
    const double shares = work / (method_ == Method::Matvec ? matvec_work_per_thread : work_per_thread);
    const Index most =
        machine_.threads * (machine_.split == Split::Fine && machine_.threads > 1 ? fine_parts_per_thread : 1);
    const auto blocks = static_cast<Index>(std::clamp(shares, 1.0, static_cast<double>(most)));

    const Index fewest_row_parts = machine_.split == Split::Rows ? blocks : 1;
    const Index most_row_parts = machine_.split == Split::Columns ? 1 : blocks;
    std::pair best{std::numeric_limits<double>::infinity(), fewest_row_parts};
    for (row_parts_ = fewest_row_parts; row_parts_ <= most_row_parts; ++row_parts_) {
        column_parts_ = blocks / row_parts_;
        const auto turns = static_cast<double>(ceil_div(blocks, machine_.threads));
        best = std::min(best, {turns * cost_of(block(problem, 0)), row_parts_});
    }
    std::tie(cost_, row_parts_) = best;
    column_parts_ = blocks / row_parts_;
}

double ParallelGemm::cost_of(const kernels::Gemm& piece) const {
    const kernels::Blocking blocks = machine_.isa->kernels->gemm_blocks(piece);
    const auto [m, n, k] =
        std::array{static_cast<double>(piece.m), static_cast<double>(piece.n), static_cast<double>(piece.k)};
    const bool packs_a = piece.a.column_stride != 1 || !piece.a.is_plain();
    const bool packs_b = piece.b.panel_stride == 0 || piece.b.column_stride != 1;
    return m * n * k * (is_native() ? native_product : 1) + m * k * (packs_a ? packing_cost : reading_cost) +
           (packs_b ? packing_cost * k * n : 0) +
           result_cost * m * n * static_cast<double>(ceil_div(piece.k, blocks.depth)) +
           rereading_cost * m * k * n / static_cast<double>(blocks.columns);
}

ParallelGemm::Method ParallelGemm::method_for(const kernels::Gemm& problem, const Machine& machine) {
    if (is_cblas(machine.provider)) {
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

void ParallelGemm::multiply(kernels::Gemm piece, float* scratch) const {
    const kernels::KernelSet& set = *machine_.isa->kernels;
    piece.blocking = machine_.blocking;
    switch (method_) {
    case Method::Matvec:
        return set.matvec(piece, scratch);
    case Method::Thin:
        return set.thin_gemm(piece, scratch);
    case Method::Cblas:
        return cblas_gemm(machine_.provider, piece, set, scratch);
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
    const std::string how = is_packed()
                                ? fmt::format("packed GEMM{}, in blocks {} deep and {} wide,",
                                              is_native() ? " in native bf16" : "", blocks_.depth, blocks_.columns)
                                : "CBLAS GEMM";
    return fmt::format("{} on a {} x {} grid of {}", how, row_parts_, column_parts_,
                       parts() > machine_.threads ? "tasks" : "threads");
}

kernels::Gemm ParallelGemm::block(const kernels::Gemm& problem, Index part) const {
    const Index rows = part_size(problem.m, row_parts_, machine_.isa->kernels->gemm_tile_rows);
    const Index columns = part_size(problem.n, column_parts_, machine_.isa->kernels->gemm_tile_columns);
    const Index row = part / column_parts_ * rows;
    const Index column = part % column_parts_ * columns;
    return row < problem.m && column < problem.n ? problem.part(row, column, rows, columns) : kernels::Gemm{};
}

void ParallelGemm::run(kernels::Gemm problem, const Call& call, float* workspace) const {
    ParallelGemm fitted = *this;
    if (is_ragged_) {
        problem.blocking = machine_.blocking;
        fitted.choose_grid(problem);
    }
    fitted.run_on_grid(problem, call, workspace);
}

void ParallelGemm::run_on_grid(const kernels::Gemm& problem, const Call& call, float* workspace) const {
    call.for_each(parts(), [&](Index part, Index thread) {
        if (const kernels::Gemm piece = block(problem, part); piece.m > 0) {
            multiply(piece, workspace + (parts() > machine_.threads ? thread : part) * scratch_floats_);
        }
    });
}

} // namespace vernier::cpu
