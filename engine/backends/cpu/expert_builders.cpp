#include "engine/backends/cpu/serial_gemm.h"
#include "engine/backends/router.h"

#include <numeric>

namespace vernier::cpu {
namespace {

/// Calls `body(call, token, scores, other, weights)`, where `other` has an operand's row, or zeros if there is none.
template <class Body>
BuiltKernel by_tokens(const kernels::Router& router, const Machine& machine, Index operand, const Body& body) {
    constexpr Index grain = 32;
    const Index row = whole_lines(router.experts);
    return {"some tokens a task", machine.threads * 3 * row, [=](const Call& call) {
                call.for_each(ceil_div(call.rows(0), grain), [&](Index task, Index thread) {
                    float* scores = call.workspace + thread * 3 * row;
                    for (Index token = task * grain; token < std::min(call.rows(0), (task + 1) * grain); ++token) {
                        call.kernels->copy(call.in(0) + token * router.experts, scores, router.experts);
                        router.score(scores);
                        std::fill_n(scores + row, row, 0.0F);
                        if (operand < std::ssize(call.inputs)) {
                            call.kernels->copy(call.in(operand) + token % call.rows(operand) * router.experts,
                                               scores + row, router.experts);
                        }
                        body(call, token, scores, scores + row, scores + 2 * row);
                    }
                });
            }};
}

BuiltKernel route(const ops::Route& op, const Signature& types, const Machine& machine) {
    using Route = ops::Route;
    const kernels::Router router = router_of(op.routing, types);
    return by_tokens(
        router, machine, 1, [=](const Call& call, Index token, float* scores, float* chosen, float* weights) {
            auto* ids = reinterpret_cast<std::int32_t*>(call.outputs[Route::Ids].data);
            router.choose(scores, chosen, ids + token * router.slots, weights);
            call.kernels->copy(weights, call.out(Route::Weights) + token * router.slots, router.slots);
            if (call.outputs.size() > Route::Scores) {
                call.kernels->copy(scores, call.out(Route::Scores) + token * router.experts, router.experts);
                call.kernels->copy(chosen, call.out(Route::Chosen) + token * router.experts, router.experts);
            }
        });
}

BuiltKernel route_backward(const ops::RouteBackward& op, const Signature& types, const Machine& machine) {
    const kernels::Router router = router_of(op.routing, types);
    return by_tokens(router, machine, 3,
                     [=](const Call& call, Index token, float* scores, float* gradient, float* d_weights) {
                         call.kernels->copy(call.in(2) + token * router.slots, d_weights, router.slots);
                         router.pull_back(scores, call.integers(1) + token * router.slots, d_weights, gradient);
                         call.kernels->copy(gradient, call.out(0) + token * router.experts, router.experts);
                     });
}

/// The most slots of an expert that are multiplied at a time.
constexpr Index slot_block = 252;

/// Each expert's slots, in their order. They are sorted into the start of the workspace.
class SortedSlots {
public:
    static Index floats(const Signature& types, Index experts) {
        return whole_lines(experts + 2 + types.inputs[2].shape.elements());
    }

    SortedSlots(const Call& call, Index experts)
        : call_(&call), starts_(reinterpret_cast<std::int32_t*>(call.workspace)), slots_(starts_ + experts + 2) {
        const std::span ids(call.integers(2), call.inputs[2].elements());
        std::fill(starts_, slots_, 0);
        std::ranges::for_each(ids, [&](std::int32_t expert) { ++starts_[expert + 2]; });
        std::partial_sum(starts_, slots_, starts_);
        for (std::int32_t slot = 0; const std::int32_t expert : ids) {
            slots_[starts_[expert + 1]++] = slot++;
        }
    }

    template <class Body>
    void for_each_block(Index expert, const Body& body) const {
        const Index count = starts_[expert + 1] - starts_[expert];
        const Index even = count > 0 ? ceil_div(count, ceil_div(count, slot_block)) : 1;
        for (Index first = 0; first < count; first += even) {
            body(std::span<const std::int32_t>(slots_ + starts_[expert] + first, std::min(even, count - first)));
        }
    }

    /// Where a slot's row starts in a tensor that has one for each slot, or for each token.
    [[nodiscard]] Index start_of(const Bound& tensor, Index slot) const {
        const Bound& ids = call_->inputs[2];
        return (tensor.rows() == ids.elements() ? slot : slot / ids.columns) * tensor.columns;
    }

    void gather(Index input, std::span<const std::int32_t> slots, Index column, Index width, float* to) const {
        for (const Index slot : slots) {
            call_->kernels->copy(call_->in(input) + (start_of(call_->inputs[input], slot) + column), to, width);
            to += odd_lines(width);
        }
    }

private:
    const Call* call_;
    std::int32_t* starts_;
    std::int32_t* slots_;
};

/// Columns of a result for each task, so that there are about as many as are wanted.
Index columns_for(Index columns, Index tasks) {
    return std::min(columns, round_up(ceil_div(columns, tasks), 64));
}

/// A task takes some columns of one expert, or of all if they are summed, so that no two add to the same place.
class GroupedProduct {
public:
    GroupedProduct(const ops::GroupedMatMul& op, const Signature& types, const Machine& machine)
        : op_(op),
          experts_(types.inputs[1].shape[0]),
          depth_(types.inputs[0].shape.columns()),
          columns_(types.outputs[0].shape.columns()),
          width_(columns_for(
              columns_, op.sums ? machine.threads
                                : ceil_div(4 * machine.threads, std::min(experts_, types.inputs[2].shape.elements())))),
          rows_(std::min(slot_block, types.inputs[2].shape.elements())),
          roundings_{input_rounding(types.arithmetic, DType::F32),
                     input_rounding(types.arithmetic, types.inputs[1].dtype)},
          gemm_(problem(Unbound{&types}.in(1), 0, 0, rows_, nullptr), machine),
          sorted_floats_(SortedSlots::floats(types, experts_)),
          sum_floats_(op.sums && types.outputs[0].dtype != DType::F32 ? whole_lines(types.outputs[0].shape.elements())
                                                                      : 0) {}

    [[nodiscard]] Index workspace_floats(Index threads) const {
        return sorted_floats_ + sum_floats_ + threads * thread_floats();
    }

    void operator()(const Call& call) const {
        const SortedSlots sorted(call, experts_);
        const Index parts = ceil_div(columns_, width_);
        call.for_each(op_.sums ? parts : parts * experts_, [&](Index task, Index thread) {
            float* scratch = call.workspace + workspace_floats(thread);
            const Index column = task % parts * width_;
            op_.sums
                ? sum_experts(call, sorted, column, scratch)
                : run_expert(call, sorted, task / parts, column, scratch, [&](Index at, const float* row, Index count) {
                      call.kernels->copy(row, call.out(0) + at, count);
                  });
        });
    }

private:
    [[nodiscard]] Index result_floats() const { return rows_ * odd_lines(width_); }
    [[nodiscard]] Index gathered_floats() const { return rows_ * odd_lines(depth_); }
    [[nodiscard]] Index thread_floats() const { return gemm_.scratch_floats() + result_floats() + gathered_floats(); }

    /// `memory` has the result, and then the gathered rows.
    [[nodiscard]] kernels::Gemm problem(kernels::Input weights, Index expert, Index column, Index rows,
                                        float* memory) const {
        const kernels::Operand b =
            op_.reversed ? kernels::Operand{weights, columns_, 1, roundings_[1]}.from(expert * depth_, column)
                         : kernels::Operand{weights, 1, depth_, roundings_[1]}.from(0, expert * columns_ + column);
        return {rows,
                std::min(width_, columns_ - column),
                depth_,
                {memory != nullptr ? memory + result_floats() : nullptr, odd_lines(depth_), 1, roundings_[0]},
                b,
                memory,
                odd_lines(width_)};
    }

    /// Calls `deliver(place in the output, row, its length)` for each of the expert's slots.
    template <class Deliver>
    void run_expert(const Call& call, const SortedSlots& sorted, Index expert, Index column, float* scratch,
                    const Deliver& deliver) const {
        float* result = scratch + gemm_.scratch_floats();
        sorted.for_each_block(expert, [&](std::span<const std::int32_t> slots) {
            const kernels::Gemm product = problem(call.in(1), expert, column, std::ssize(slots), result);
            sorted.gather(0, slots, 0, depth_, result + result_floats());
            gemm_.run(product, scratch);
            for (Index i = 0; i < product.m; ++i) {
                deliver(sorted.start_of(call.outputs[0], slots[i]) + column, result + i * product.c_stride, product.n);
            }
        });
    }

    void sum_experts(const Call& call, const SortedSlots& sorted, Index column, float* scratch) const {
        float* sums = sum_floats_ > 0 ? call.workspace + sorted_floats_ : call.out(0).floats();
        const Index width = std::min(width_, columns_ - column);
        const Index end = call.outputs[0].elements();
        for (Index at = column; at < end; at += columns_) {
            std::fill_n(sums + at, width, 0.0F);
        }
        for (Index expert = 0; expert < experts_; ++expert) {
            run_expert(call, sorted, expert, column, scratch, [&](Index at, const float* row, Index count) {
                call.kernels->add(row, sums + at, sums + at, count);
            });
        }
        for (Index at = column; at < end && sum_floats_ > 0; at += columns_) {
            call.kernels->copy(sums + at, call.out(0) + at, width);
        }
    }

    ops::GroupedMatMul op_;
    Index experts_, depth_, columns_, width_, rows_;
    std::array<kernels::Format, 2> roundings_;
    SerialGemm gemm_;
    Index sorted_floats_, sum_floats_;
};

BuiltKernel grouped_matmul(const ops::GroupedMatMul& op, const Signature& types, const Machine& machine) {
    const GroupedProduct product(op, types, machine);
    return {"a packed GEMM for each expert, over the tokens routed to it", product.workspace_floats(machine.threads),
            product, 1,
            machine.blocking.unit != kernels::Unit::Fma ||
                (types.has_blocks() && machine.integer_unit != kernels::Unit::Fma)};
}

BuiltKernel grouped_outer(const ops::GroupedOuter& op, const Signature& types, const Machine& machine) {
    const Index experts = op.experts;
    const Index out = types.inputs[0].shape.columns();
    const Index in = types.inputs[1].shape.columns();
    const Index height = std::min(out, std::max<Index>((1 << 18) / in, 64)); // Of a task, whose sums stay in the cache.
    const kernels::Format rounding = input_rounding(types.arithmetic, DType::F32);
    const kernels::Gemm largest{
        height, in, slot_block, {{}, 1, odd_lines(height), rounding}, {{}, odd_lines(in), 1, rounding}, {}, in};
    const SerialGemm gemm(largest, machine);
    const Index sorted_floats = SortedSlots::floats(types, experts);
    const Index each =
        gemm.scratch_floats() + slot_block * (odd_lines(height) + odd_lines(in)) + whole_lines(height * in);
    const auto run = [=](const Call& call) {
        const SortedSlots sorted(call, experts);
        call.for_each(experts * ceil_div(out, height), [&](Index task, Index thread) {
            float* scratch = call.workspace + sorted_floats + thread * each;
            float* dy = scratch + gemm.scratch_floats();
            float* x = dy + slot_block * odd_lines(height);
            float* sums = x + slot_block * odd_lines(in);
            const Index row = task / experts * height;
            const Index rows = std::min(height, out - row);
            std::fill_n(sums, rows * in, 0.0F);
            sorted.for_each_block(task % experts, [&](std::span<const std::int32_t> slots) {
                sorted.gather(0, slots, row, rows, dy);
                sorted.gather(1, slots, 0, in, x);
                gemm.run({.m = rows,
                          .n = in,
                          .k = std::ssize(slots),
                          .a = {dy, 1, odd_lines(rows), rounding},
                          .b = {x, odd_lines(in), 1, rounding},
                          .c = sums,
                          .c_stride = in,
                          .addend = sums},
                         scratch);
            });
            call.kernels->copy(sums, call.out(0) + (task % experts * out + row) * in, rows * in);
        });
    };
    return {"a packed GEMM for each expert, over the tokens routed to it", sorted_floats + machine.threads * each, run,
            1, machine.blocking.unit != kernels::Unit::Fma};
}

} // namespace

void add_expert_builders(LoweringTable& table) {
    table.add(route);
    table.add(route_backward);
    table.add(grouped_matmul);
    table.add(grouped_outer);
}

} // namespace vernier::cpu
