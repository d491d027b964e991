#pragma once

#include "engine/ops/formula.h"

namespace vernier::objectives {

/// A step of a Formula, with the operators that let a loss be written as in its paper.
class Term {
public:
    Term(ops::Formula& formula, Index place) : formula_(&formula), place_(place) {}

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
    using Code = ops::Code;

    [[nodiscard]] Term apply(Code code) const { return {*formula_, formula_->apply(code, place_)}; }
    [[nodiscard]] Term apply(Code code, Term other) const {
        return {*formula_, formula_->apply(code, place_, other.place_)};
    }

    ops::Formula* formula_;
    Index place_;
};

} // namespace vernier::objectives
