#include "engine/backends/cpu/parallel_gemm.h"

#include "engine/backends/cpu/cblas.h"
#include "engine/core/error.h"

#include <fmt/core.h>

namespace vernier::cpu {
namespace {

using kernels::Gemm;
using kernels::Side;

constexpr std::array sides{Side::A, Side::B};

/// Multiply-adds below which a task costs more to hand out than it saves.
constexpr double work_per_task = 1 << 18;
/// The same for a product of one row, each of whose multiply-adds waits for memory.
constexpr double matvec_work_per_task = 1 << 15;
constexpr Index tasks_per_thread = 8;
/// A task's rows are at most so many, which bounds its scratch memory, and at least so many where columns can be cut
/// instead, so that each block of B that it fetches is used enough.
constexpr Index most_rows = 1536;
constexpr Index ample_rows = 48;
/// Of the copies that exist at a time, so that they are still in the last cache when they are read.
constexpr Index most_copy_floats = 3 << 20;

// What things take beside a multiply-add.
constexpr double packing_cost = 20; ///< Of a value.
constexpr double reading_cost = 2;  ///< Of a value, by each task that needs it.
constexpr double result_cost = 6;   ///< Of an element of C, for each block of depth.
constexpr double native_product = 0.5;

/// A thin product takes about as long as one that fills its tiles.
double work_of(ParallelGemm::Terms terms) {
    const auto filled = [](Index extent) {
        return static_cast<double>(extent > 1 ? std::max(extent, kernels::most_thin) : 1);
    };
    double work = 0;
    for (const Gemm& term : terms) {
        work += filled(term.m) * filled(term.n) * static_cast<double>(term.k);
    }
    return work;
}

kernels::Operand& operand_on(Gemm& term, Side side) {
    return side == Side::A ? term.a : term.b;
}

/// One operand's way into its shared copy, in tasks that are long where it is contiguous.
class Packing {
public:
    Packing() = default;
    Packing(const Gemm& term, Side side, const kernels::Operand& copy) : term_(term), side_(side), copy_(copy) {
        const bool runs_along_depth = (side == Side::A ? term.a.column_stride : term.b.row_stride) == 1;
        depth_ = runs_along_depth ? long_side : term.blocking.depth_step();
        breadth_ = runs_along_depth ? short_side : long_side;
        across_ = ceil_div(side == Side::A ? term.m : term.n, breadth_);
    }

    [[nodiscard]] Index tasks() const { return across_ * ceil_div(term_.k, depth_); }

    void run(Index task, const kernels::KernelSet& set) const {
        const Index first = task % across_ * breadth_;
        const Index p = task / across_ * depth_;
        const Gemm stretch = term_.over(p, depth_);
        if (side_ == Side::A) {
            set.gemm_pack(stretch.part(first, 0, breadth_, stretch.n), side_, copy_.from(first, p));
        } else {
            set.gemm_pack(stretch.part(0, first, stretch.m, breadth_), side_, copy_.from(p, first));
        }
    }

private:
    static constexpr Index short_side = kernels::Blocking::depth_multiple;
    static constexpr Index long_side = 8 * short_side;

    Gemm term_{};
    Side side_ = Side::A;
    kernels::Operand copy_{};
    Index depth_ = 1, breadth_ = 1, across_ = 0;
};

} // namespace

ParallelGemm::ParallelGemm(Terms largest, const Machine& machine, bool is_alone)
    : machine_(machine), method_(method_for(largest, machine)), is_alone_(is_alone) {
    machine_.threads = is_alone ? 1 : machine.threads;
    ensure(std::ssize(largest) <= most_terms, "a node has few products");
    std::vector terms(largest.begin(), largest.end());
    for (auto first = terms.begin(); first != terms.end();) {
        const auto end = std::ranges::find_if(first, terms.end(), &Gemm::ends) + 1;
        plan_sum({first, end}, work_of(largest));
        first = end;
    }
    plan_memory(terms);
}

ParallelGemm::Method ParallelGemm::method_for(Terms terms, const Machine& machine) {
    const Gemm& problem = terms.front();
    const bool is_matvec = problem.m == 1 && problem.a.column_stride == 1;
    // One row waits for memory on any unit, and for Accelerate a narrow matrix would first have to be widened.
    if (is_cblas(machine.provider) && !(is_matvec && machine.provider == Provider::Accelerate)) {
        return Method::Cblas;
    }
    if (problem.accumulation != kernels::Format::F32 || terms.size() > 1) {
        return Method::Packed;
    }
    if (is_matvec) {
        return Method::Matvec;
    }
    const bool sums_over_rows =
        problem.a.row_stride == 1 && problem.b.column_stride == 1 && !is_block(problem.b.values.format);
    return sums_over_rows && std::min(problem.m, problem.n) <= kernels::most_thin ? Method::Thin : Method::Packed;
}

/// Where one axis gives tasks enough, the operand along it is packed by the tasks themselves, straight into their
/// caches.
ParallelGemm::Grid ParallelGemm::grid_for(const Gemm& deepest, Index tasks) const {
    const auto [m, n] = std::pair(deepest.m, deepest.n);
    const Index panel = method_ == Method::Thin ? set().lanes : set().gemm_tile_columns;
    const Index least_row_parts = ceil_div(m, most_rows);
    const Grid by_rows{std::max(tasks, least_row_parts), method_ == Method::Thin ? panel : deepest.blocking.rows, n};
    Grid grid{least_row_parts, deepest.blocking.rows, round_up(ceil_div(n, tasks), panel)};
    if (machine_.split == Split::Rows || machine_.split == Split::Columns) {
        return machine_.split == Split::Rows ? by_rows : grid;
    }
    if (!is_packed()) {
        return m > n ? by_rows : grid;
    }
    if (set().gemm_packed_floats(deepest, Side::A) > 0 && m > n && m >= 2 * ample_rows * tasks) {
        return by_rows;
    }
    const bool packs_b = set().gemm_packed_floats(deepest, Side::B) > 0;
    const Index panels = ceil_div(n, panel);
    if (packs_b && 2 * panels >= tasks && panels % machine_.threads == 0) {
        tasks = std::min(tasks, panels);
    }
    const Index column_parts = packs_b && panels >= tasks ? tasks : ceil_div(tasks, ceil_div(m, ample_rows));
    grid.width = std::clamp(n / column_parts / panel * panel, panel, deepest.blocking.columns);
    grid.row_parts = std::max(ceil_div(tasks, grid.columns(deepest)), least_row_parts);
    return grid;
}

void ParallelGemm::plan_sum(std::span<Gemm> terms, double all_work) {
    for (Gemm& term : terms) {
        term.blocking = machine_.blocking;
        // Scaling a weight to integers is repaid only over many rows. For one, it is not scaled.
        if (machine_.integer_unit != kernels::Unit::Fma && is_block(term.b.values.format) &&
            term.a.column_stride == 1 && (method_ == Method::Matvec || term.m > kernels::most_thin)) {
            term.blocking.unit = machine_.integer_unit;
        }
        term.blocking = set().gemm_blocks(term);
    }
    const Index each = (is_packed() && !is_alone_ ? tasks_per_thread : 1) * (machine_.split == Split::Fine ? 4 : 1);
    const double wanted = std::min(static_cast<double>(machine_.threads * each) * work_of(terms) / all_work,
                                   work_of(terms) / (method_ == Method::Matvec ? matvec_work_per_task : work_per_task));
    const Gemm& deepest = *std::ranges::max_element(terms, {}, &Gemm::k);
    const Grid grid = grid_for(deepest, std::max<Index>(std::llround(wanted), 1));
    for (const Gemm& term : terms) {
        const auto shares = [&](Side side, Index readers) {
            return is_packed() && !is_alone_ && readers > 1 && set().gemm_packed_floats(term, side) > 0;
        };
        plans_.push_back({term.blocking,
                          grid,
                          grid.tasks(term),
                          term.ends,
                          {shares(Side::A, grid.columns(term)), shares(Side::B, grid.rows(term))},
                          term.k});
        cost_ += cost_of(term, plans_.back());
    }
}

void ParallelGemm::plan_memory(Terms terms) {
    Index all_copies = 0;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        all_copies += copy_floats(terms[i], plans_[i]);
    }
    in_slabs_ = all_copies > most_copy_floats;
    copy_floats_ = in_slabs_ ? 0 : all_copies;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        const Gemm& term = terms[i];
        TermPlan& plan = plans_[i];
        if (const Index block = copy_floats(term.over(0, plan.blocks.depth), plan); in_slabs_ && block > 0) {
            plan.slab = std::max<Index>(most_copy_floats / block, 1) * plan.blocks.depth;
            copy_floats_ = std::max(copy_floats_, copy_floats(term.over(0, plan.slab), plan));
        }
        const Gemm slab = term.over(0, plan.slab);
        if (!term.sums_in_place() && !(slab.starts && slab.ends)) {
            Index& floats = in_slabs_ ? waiting_floats_ : task_sums_floats_;
            const Gemm extent = in_slabs_ ? term : plan.grid.block(term, 0);
            floats = std::max(floats, extent.m * odd_lines(extent.n));
        }
        scratch_floats_ = std::max(scratch_floats_, whole_lines(scratch_floats(term, plan)));
    }
}

Index ParallelGemm::copy_floats(const Gemm& term, const TermPlan& plan) const {
    return (plan.shares[0] ? set().gemm_packed_floats(term, Side::A) : 0) +
           (plan.shares[1] ? set().gemm_packed_floats(term, Side::B) : 0);
}

Index ParallelGemm::scratch_floats(Gemm term, const TermPlan& plan) const {
    for (const Side side : sides) {
        if (plan.shares.at(static_cast<std::size_t>(side))) {
            operand_on(term, side) = set().gemm_packed(term, side, nullptr);
        }
    }
    const Gemm piece = plan.grid.block(term, 0);
    switch (method_) {
    case Method::Matvec:
        return set().matvec_scratch_floats(piece);
    case Method::Thin:
        return set().thin_gemm_scratch_floats(piece);
    case Method::Cblas:
        return cblas_scratch_floats(piece);
    default:
        return set().gemm_scratch_floats(piece);
    }
}

double ParallelGemm::cost_of(const Gemm& term, const TermPlan& plan) const {
    const auto [m, n, k] =
        std::array{static_cast<double>(term.m), static_cast<double>(term.n), static_cast<double>(term.k)};
    const auto moving = [&](Side side, Index readers) {
        return (set().gemm_packed_floats(term, side) > 0 ? packing_cost : 0) +
               reading_cost * static_cast<double>(readers);
    };
    const Index column_blocks = std::max(plan.grid.columns(term), ceil_div(term.n, plan.blocks.columns));
    const double all = m * n * k * (plan.blocks.unit != kernels::Unit::Fma ? native_product : 1) +
                       m * k * moving(Side::A, column_blocks) + k * n * moving(Side::B, plan.grid.rows(term)) +
                       result_cost * m * n * static_cast<double>(ceil_div(term.k, plan.blocks.depth));
    return all / static_cast<double>(plan.tasks) * static_cast<double>(ceil_div(plan.tasks, machine_.threads));
}

kernels::Unit ParallelGemm::unit() const {
    return std::ranges::max(plans_, {}, [](const TermPlan& plan) { return plan.blocks.unit; }).blocks.unit;
}

std::string ParallelGemm::describe() const {
    Index tasks = 0;
    std::array<bool, 2> shares{};
    for (const TermPlan& plan : plans_) {
        tasks += plan.ends ? plan.tasks : 0;
        shares = {shares[0] || plan.shares[0], shares[1] || plan.shares[1]};
    }
    const std::string on_unit = is_native() ? fmt::format(" on {}", name_of(unit())) : "";
    const std::string grid =
        fmt::format("in {} task{} of {} columns", tasks, tasks == 1 ? "" : "s", plans_[0].grid.width);
    switch (method_) {
    case Method::Matvec:
        return "one row times the matrix where it lies, " + grid;
    case Method::Thin:
        return fmt::format("a sum of outer products{}, {}", on_unit, grid);
    case Method::Cblas:
        return "CBLAS GEMM, " + grid;
    default:
        constexpr std::array shared{"", " that share a packed a", " that share a packed b",
                                    " that share a packed a and b"};
        return fmt::format("packed GEMM{}, in blocks {} deep and {} wide, {}{}", on_unit, plans_[0].blocks.depth,
                           plans_[0].blocks.columns, grid, shared.at((shares[0] ? 1 : 0) + (shares[1] ? 2 : 0)));
    }
}

void ParallelGemm::run(Terms terms, const Call& call, float* workspace) const {
    std::array<Gemm, most_terms> blocked{};
    for (std::size_t i = 0; i < terms.size(); ++i) {
        blocked.at(i) = terms[i];
        blocked.at(i).blocking = plans_[i].blocks;
    }
    if (!in_slabs_) {
        return run_round({blocked.data(), terms.size()}, plans_.data(), call, workspace);
    }
    for (std::size_t i = 0; i < terms.size(); ++i) {
        for (Index p = 0; p < terms[i].k; p += plans_[i].slab) {
            Gemm slab = blocked.at(i).over(p, plans_[i].slab);
            if (!slab.sums_in_place() && !(slab.starts && slab.ends)) {
                slab.sums = workspace + copy_floats_;
                slab.sums_stride = odd_lines(slab.n);
            }
            run_round({&slab, 1}, &plans_[i], call, workspace);
        }
    }
}

void ParallelGemm::run_alone(Gemm product, float* workspace) const {
    product.blocking = plans_[0].blocks;
    for (Index task = 0; task < plans_[0].tasks; ++task) {
        multiply(plans_[0].grid.block(product, task), workspace);
    }
}

/// Leaves the terms reading the copies.
void ParallelGemm::pack_shared(std::span<Gemm> terms, const TermPlan* plans, const Call& call, float* copies) const {
    std::array<Packing, 2 * most_terms> packings;
    Index count = 0;
    for (std::size_t i = 0; i < terms.size(); ++i) {
        for (const Side side : sides) {
            if (plans[i].shares.at(static_cast<std::size_t>(side))) {
                const kernels::Operand copy = set().gemm_packed(terms[i], side, copies);
                copies += set().gemm_packed_floats(terms[i], side);
                packings.at(count++) = {terms[i], side, copy};
                operand_on(terms[i], side) = copy;
            }
        }
    }
    call.for_each_of(
        count, [&](Index i) { return packings[i].tasks(); },
        [&](Index i, Index task, Index /*thread*/) { packings[i].run(task, set()); });
}

/// A task takes its block through each term of a sum.
void ParallelGemm::run_round(std::span<Gemm> terms, const TermPlan* plans, const Call& call, float* workspace) const {
    pack_shared(terms, plans, call, workspace);
    const auto tasks_of = [&](Index i) { return i == 0 || terms[i].starts ? plans[i].grid.tasks(terms[i]) : 0; };
    call.for_each_of(std::ssize(terms), tasks_of, [&](Index first, Index task, Index thread) {
        float* own = workspace + copy_floats_ + waiting_floats_ + thread * (task_sums_floats_ + scratch_floats_);
        for (Index i = first; i < std::ssize(terms) && (i == first || !terms[i].starts); ++i) {
            Gemm piece = plans[i].grid.block(terms[i], task);
            if (piece.sums == nullptr && !(piece.starts && piece.ends)) {
                piece.sums = own;
                piece.sums_stride = odd_lines(piece.n);
            }
            multiply(piece, own + task_sums_floats_);
        }
    });
}

void ParallelGemm::multiply(const Gemm& piece, float* scratch) const {
    switch (method_) {
    case Method::Matvec:
        return set().matvec(piece, scratch);
    case Method::Thin:
        return set().thin_gemm(piece, scratch);
    case Method::Cblas:
        return cblas_gemm(machine_.provider, piece, set(), scratch);
    default:
        return set().gemm(piece, scratch);
    }
}

} // namespace vernier::cpu
