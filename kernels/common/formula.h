#pragma once

// A formula, as the instructions that kernels interpret.

#include "kernels/common/types.h"

namespace vernier::kernels {

/// As engine/ops/formula.h defines them.
enum class Code : std::uint8_t {
    Input,
    Constant,
    Exp,
    Log,
    Sqrt,
    Tanh,
    Sigmoid,
    Activate,
    Slope,
    Detach,
    Add,
    Subtract,
    Multiply,
    Divide,
    Greater,
    Equal,
    Select,
};

constexpr int most_instructions = 192;

/// Its operands are the results of earlier instructions, by their place. For an input, `a` is its number.
struct Instruction {
    Code code;
    Activation activation;
    std::uint8_t a, b, c;
    float constant;
};

} // namespace vernier::kernels
