#pragma once

#include "engine/ops/activation.h"

#include <array>

namespace vernier::ops {

enum class Code : std::uint8_t {
    Input,
    Constant,
    // Of one operand.
    Exp,
    Log,
    Sqrt,
    Tanh,
    Sigmoid,
    Activate,
    Slope,  ///< Of an activation.
    Detach, ///< The operand, through which no gradient passes.
    // Of two. A comparison gives 1 or 0.
    Add,
    Subtract,
    Multiply,
    Divide,
    Greater,
    Equal,
    // Of three.
    Select, ///< The second if the first is not 0, and else the third.
};

Index operand_count(Code code);

/// A function of some numbers, as steps that each name earlier ones by their place. Like steps are one step.
class Formula {
public:
    struct Step {
        Code code;
        std::array<Index, 3> operands{}; ///< An input has its number as the first.
        double constant = 0;
        Activation activation = Activation::Relu;

        bool operator==(const Step&) const = default;
    };

    [[nodiscard]] const std::vector<Step>& steps() const { return steps_; }

    // Each of these returns the place of its result.
    Index input(Index number) { return add({Code::Input, {number}}); }
    Index constant(double value) { return add({Code::Constant, {}, value}); }
    Index apply(Code code, Index a, Index b = 0, Index c = 0) { return add({code, {a, b, c}}); }
    Index apply(Code code, Activation kind, Index x) { return add({code, {x}, 0, kind}); }
    /// All of another formula, with these places for its inputs.
    Index include(const Formula& other, const std::vector<Index>& inputs);

    /// For each input, the place of `seed` times the derivative of step `result` by it. Empty where that is zero.
    [[nodiscard]] std::vector<std::optional<Index>> differentiate(Index result, Index seed, Index inputs);
    /// Only the steps that `result` needs, which is then the last. Its inputs are numbered anew, and `used` receives
    /// their old numbers.
    [[nodiscard]] Formula pruned(Index result, std::vector<Index>& used) const;

    /// `values` has room for every step.
    [[nodiscard]] double evaluate(std::span<const double> inputs, std::span<double> values) const;
    /// "%0 = x0 * x1; relu(%0) * %0": only what is used twice gets a name.
    [[nodiscard]] std::string text() const;

private:
    Index add(const Step& step);
    /// What `gradient`, of step `place`, gives to one of its operands.
    std::optional<Index> pull_back(Index place, Index operand, Index gradient);

    std::vector<Step> steps_;
};

} // namespace vernier::ops
