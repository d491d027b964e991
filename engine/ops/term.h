#pragma once

#include "engine/ops/map.h"

#include <functional>
#include <tuple>

namespace vernier::ops {

/// A step of a Formula, with the operators that let it be written as in its paper.
class Term {
public:
    Term(Formula& formula, Index place) : formula_(&formula), place_(place) {}

    [[nodiscard]] Index place() const { return place_; }
    [[nodiscard]] Term constant(double value) const { return {*formula_, formula_->constant(value)}; }

    friend Term operator+(Term a, Term b) { return a.apply(Code::Add, b); }
    friend Term operator-(Term a, Term b) { return a.apply(Code::Subtract, b); }
    friend Term operator*(Term a, Term b) { return a.apply(Code::Multiply, b); }
    friend Term operator/(Term a, Term b) { return a.apply(Code::Divide, b); }
    friend Term operator>(Term a, double b) { return a.apply(Code::Greater, a.constant(b)); }
    friend Term operator+(double a, Term b) { return b.constant(a) + b; }
    friend Term operator*(double a, Term b) { return b.constant(a) * b; }
    friend Term operator-(Term a) { return -1 * a; }

    friend Term exp(Term x) { return x.apply(Code::Exp); }
    friend Term log(Term x) { return x.apply(Code::Log); }
    friend Term tanh(Term x) { return x.apply(Code::Tanh); }
    friend Term sigmoid(Term x) { return x.apply(Code::Sigmoid); }
    friend Term where(Term condition, Term then, Term otherwise) {
        return {*then.formula_, then.formula_->apply(Code::Select, condition.place_, then.place_, otherwise.place_)};
    }
    friend Term at_least(double least, Term x) { return where(x > least, x, x.constant(least)); }
    /// log(1 + e^x), or -log(sigmoid(-x)), with no overflow.
    friend Term softplus(Term x) { return at_least(0, x) + log(1 + exp(where(x > 0, -x, x))); }

private:
    [[nodiscard]] Term apply(Code code) const { return {*formula_, formula_->apply(code, place_)}; }
    [[nodiscard]] Term apply(Code code, Term other) const {
        return {*formula_, formula_->apply(code, place_, other.place_)};
    }

    Formula* formula_;
    Index place_;
};

/// `formula` takes a Term for each tensor. The first tensor has the result's shape, and the others broadcast to it.
template <class Function, class... Others>
Tensor elementwise(const Function& formula, Tensor first, Others... others) {
    Formula steps;
    Index count = 0;
    const auto input = [&](Tensor /*tensor*/) { return Term(steps, steps.input(count++)); };
    const Term result = std::apply(formula, std::array{input(first), input(others)...});
    return map(first.builder(), steps, result.place(), {first, others...}, first.shape());
}

inline Tensor multiply(Tensor a, Tensor b) {
    return elementwise(std::multiplies(), a, b);
}

/// x sigmoid(gate)
inline Tensor sigmoid_gate(Tensor x, Tensor gate) {
    return elementwise([](Term value, Term logit) { return value * sigmoid(logit); }, x, gate);
}

} // namespace vernier::ops
