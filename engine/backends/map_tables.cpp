#include "engine/backends/map_tables.h"

#include "engine/backends/kernel_types.h"

namespace vernier {

std::vector<kernels::Instruction> instructions_of(const ops::Formula& formula) {
    static_assert(ops::Map::most_steps <= kernels::most_instructions);
    static_assert(static_cast<int>(ops::Code::Select) == static_cast<int>(kernels::Code::Select));
    std::vector<kernels::Instruction> all;
    for (const ops::Formula::Step& step : formula.steps()) {
        // An operand that the code lacks repeats the first, so that a kernel may read all three.
        const auto operand = [&](Index i) {
            return static_cast<std::uint8_t>(step.operands.at(i < ops::operand_count(step.code) ? i : 0));
        };
        all.push_back({static_cast<kernels::Code>(step.code), kernel_activation(step.activation), operand(0),
                       operand(1), operand(2), static_cast<float>(step.constant)});
    }
    return all;
}

std::vector<kernels::Loop> broadcast_loops(const Shape& from, const Shape& to) {
    const std::vector<Index> strides = ops::broadcast_strides(from, to);
    std::vector<kernels::Loop> loops;
    for (Index axis = 0; axis < to.rank(); ++axis) {
        if (to[axis] == 1) {
            continue;
        }
        if (!loops.empty() && loops.back().a == strides[axis] * to[axis]) {
            loops.back() = {loops.back().extent * to[axis], strides[axis]};
        } else {
            loops.push_back({to[axis], strides[axis]});
        }
    }
    return loops.empty() ? std::vector<kernels::Loop>{{1, 1}} : loops;
}

} // namespace vernier
