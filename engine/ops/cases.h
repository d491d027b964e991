#pragma once

#include "engine/graph/builder.h"

#include <algorithm>
#include <functional>

namespace vernier::ops {

/// An input of a conformance case. Its values are drawn uniformly from [low, high).
struct CaseInput {
    enum class Kind : std::uint8_t {
        Variable, ///< Floats, whose gradient is checked.
        Constant, ///< Floats.
        Integer,
        Positions, ///< Integers that count from 0 through records, whose lengths are what is drawn.
    };

    Kind kind;
    Shape shape;
    double low;
    double high;
    std::optional<DType> blocks; ///< Under a policy, it is a frozen weight in this format.
    std::vector<double> given;   ///< Its values, if they are not to be drawn.

    [[nodiscard]] bool is_integer() const { return kind == Kind::Integer || kind == Kind::Positions; }
};

/// A small graph. Its outputs, and its variables' gradients, must come out the same on every backend.
struct Case {
    std::string name;
    std::vector<CaseInput> inputs;
    std::function<Tensors(const Tensors&)> build;

    [[nodiscard]] bool has_blocks() const {
        return std::ranges::any_of(inputs, [](const CaseInput& input) { return input.blocks.has_value(); });
    }
};

/// The one table that checks every op. Backward ops are reached through autodiff, and fused ops both through fusion
/// and directly. Sizes are awkward on purpose: they leave vector tails and cross tile, block and task boundaries.
std::vector<Case> conformance_cases();

} // namespace vernier::ops
