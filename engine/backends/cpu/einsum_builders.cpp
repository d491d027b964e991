#include "engine/backends/cpu/kernel_builder.h"
#include "engine/backends/term_tables.h"

namespace vernier::cpu {
namespace {

using kernels::Combine;

/// Threads share the elements of the output, so no sum is split.
class ParallelEinsum {
public:
    explicit ParallelEinsum(const ops::LoopNest& nest)
        : tables_(std::make_shared<const TermTables>(nest)),
          grain_(ceil_div(Call::task_floats, ceil_div(static_cast<Index>(nest.points()), tables_->places()))) {}

    [[nodiscard]] std::string describe() const { return tables_->describe(); }

    void run(const Call& call, kernels::Einsum problem) const {
        problem.terms = tables_->placed([](const auto& table) { return table.data(); });
        call.for_ranges(tables_->places(), grain_,
                        [&](Index first, Index count) { call.kernels->einsum(problem, first, count); });
    }

private:
    std::shared_ptr<const TermTables> tables_;
    Index grain_;
};

BuiltKernel einsum(const ops::Einsum& op, const Signature& /*types*/, const Machine& /*machine*/) {
    const ParallelEinsum loops(op.nest);
    const Combine combine = op.reduction == ops::Reduction::Max ? Combine::Max : Combine::Sum;
    return {loops.describe(), 0, [=, scale = static_cast<float>(op.scale)](const Call& call) {
                loops.run(call, {.combine = combine,
                                 .a = call.in(0),
                                 .b = call.inputs.size() > 1 ? call.in(1) : kernels::Input{},
                                 .out = call.out(0),
                                 .scale = scale});
            }};
}

BuiltKernel max_backward(const ops::MaxBackward& op, const Signature& types, const Machine& /*machine*/) {
    const ParallelEinsum forward(op.nest);
    const ParallelEinsum backward(routing_of(op.nest));
    const Index room = whole_lines(types.inputs[1].shape.elements());
    return {
        "finds each maximum, counts its ties, and shares the gradient among them", 2 * room, [=](const Call& call) {
            float* maxima = call.workspace;
            float* shares = maxima + room;
            forward.run(call, {.combine = Combine::Max, .a = call.in(0), .out = maxima});
            forward.run(
                call,
                {.combine = Combine::Matches, .a = call.in(0), .own = maxima, .dividend = call.in(1), .out = shares});
            backward.run(
                call, {.combine = Combine::Matches, .a = maxima, .b = shares, .own = call.in(0), .out = call.out(0)});
        }};
}

} // namespace

void add_einsum_builders(LoweringTable& table) {
    table.add(einsum);
    table.add(max_backward);
}

} // namespace vernier::cpu
