#include "engine/backends/cpu/kernel_builder.h"
#include "engine/backends/term_tables.h"
#include "engine/ops/map.h"

#include <fmt/core.h>

namespace vernier::cpu {
namespace {

using kernels::Code;
using kernels::Loop;

/// Runs a formula a block of elements at a time, so that each instruction is a vector loop and what lies between two
/// stays in the first cache.
class Interpreter {
public:
    Interpreter(const ops::Map& op, const Signature& types) : program_(instructions_of(op.formula)) {
        Index period = 1;
        for (const TensorType& type : types.inputs) {
            const Input& input =
                inputs_.emplace_back(Input{broadcast_loops(type.shape, op.shape), type.dtype == DType::I32});
            period = input.period() <= 2 * usual_block ? std::max(period, input.period()) : period;
        }
        block_ = std::min(period * std::max<Index>(usual_block / period, 1), op.shape.elements());
        for (const kernels::Instruction& step : program_) {
            const bool is_fixed_input = step.code == Code::Input && block_ % inputs_[step.a].period() == 0;
            is_fixed_.push_back(step.code == Code::Input
                                    ? is_fixed_input
                                    : step.code == Code::Constant ||
                                          (is_fixed_[step.a] && is_fixed_[step.b] && is_fixed_[step.c]));
        }
        is_fixed_.back() = false; // It may be written straight to the output.
    }

    [[nodiscard]] Index block() const { return block_; }
    [[nodiscard]] Index scratch_floats() const { return std::ssize(program_) * whole_lines(block_); }

    /// `first` is a multiple of the block.
    void run(const Call& call, Index first, Index end, float* scratch) const {
        std::array<const float*, kernels::most_instructions> results; // NOLINT(*-member-init): written before read
        for (Index at = first; at < end; at += block_) {
            const Index count = std::min(block_, end - at);
            const kernels::Output out = call.out(0) + at;
            for (Index i = 0; i < std::ssize(program_); ++i) {
                if (at == first || !is_fixed_[i]) {
                    const bool is_final = i + 1 == std::ssize(program_) && out.format == kernels::Format::F32;
                    float* to = is_final ? out.floats() : scratch + i * whole_lines(block_);
                    results[i] = compute(call, program_[i], results.data(), at, count, to);
                }
            }
            if (const float* result = results[program_.size() - 1]; result != out.floats()) {
                call.kernels->copy(result, out, count);
            }
        }
    }

private:
    static constexpr Index usual_block = 512;

    struct Input {
        std::vector<Loop> loops;
        bool is_integer;

        /// After how many elements of the output it repeats itself.
        [[nodiscard]] Index period() const {
            Index elements = 1;
            for (const Loop& loop : std::span(loops).subspan(loops[0].a == 0 ? 1 : 0)) {
                elements *= loop.extent;
            }
            return elements;
        }
    };

    /// Returns where the result is: `to`, or an operand that can be read where it lies.
    const float* compute(const Call& call, const kernels::Instruction& step, const float* const* results, Index at,
                         Index count, float* to) const {
        if (step.code == Code::Constant) {
            std::fill_n(to, count, step.constant);
        } else if (step.code != Code::Input) {
            call.kernels->interpret(step, results, to, count);
        } else if (const Input& input = inputs_[step.a]; input.loops.size() == 1 && input.loops[0].a == 1 &&
                                                         !input.is_integer &&
                                                         call.in(step.a).format == kernels::Format::F32) {
            return call.in(step.a).floats() + at;
        } else {
            gather(call, step.a, at, count, to);
        }
        return to;
    }

    void gather(const Call& call, Index number, Index at, Index count, float* to) const {
        const auto& [loops, is_integer] = inputs_[number];
        for (const float* end = to + count; to < end;) {
            const Index run = std::min<Index>(loops.back().extent - at % loops.back().extent, end - to);
            const Index from = kernels::offsets_at(loops.data(), std::ssize(loops), at).a;
            const Index distinct = loops.back().a == 0 ? 1 : run;
            if (is_integer) {
                std::copy_n(call.integers(number) + from, distinct, to);
            } else {
                call.kernels->copy(call.in(number) + from, to, distinct);
            }
            std::fill(to + distinct, to + run, *to);
            to += run;
            at += run;
        }
    }

    std::vector<kernels::Instruction> program_;
    std::vector<Input> inputs_;
    std::vector<bool> is_fixed_; ///< Whether an instruction gives the same in every block, as a bias does.
    Index block_;
};

BuiltKernel map(const ops::Map& op, const Signature& types, const Machine& machine) {
    const Interpreter interpreter(op, types);
    const Index grain = round_up(Call::task_floats, interpreter.block());
    return {fmt::format("one pass, in blocks of {}", interpreter.block()),
            interpreter.scratch_floats() * machine.threads, [=](const Call& call) {
                const Index elements = call.outputs[0].elements();
                call.for_each(ceil_div(elements, grain), [&](Index task, Index thread) {
                    interpreter.run(call, task * grain, std::min(elements, (task + 1) * grain),
                                    call.workspace + thread * interpreter.scratch_floats());
                });
            }};
}

} // namespace

void add_map_builders(LoweringTable& table) {
    table.add(map);
}

} // namespace vernier::cpu
