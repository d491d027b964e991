#include "engine/ops/formula.h"

#include "engine/core/error.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vernier::ops {
namespace {

double evaluated(const Formula::Step& step, double a, double b, double c) {
    switch (step.code) {
    case Code::Input:
    case Code::Detach:
        return a;
    case Code::Constant:
        return step.constant;
    case Code::Exp:
        return std::exp(a);
    case Code::Log:
        return std::log(a);
    case Code::Sqrt:
        return std::sqrt(a);
    case Code::Tanh:
        return std::tanh(a);
    case Code::Sigmoid:
        return 1 / (1 + std::exp(-a));
    case Code::Activate:
        return activation_at(step.activation, a).value;
    case Code::Slope:
        return activation_at(step.activation, a).slope;
    case Code::Add:
        return a + b;
    case Code::Subtract:
        return a - b;
    case Code::Multiply:
        return a * b;
    case Code::Divide:
        return a / b;
    case Code::Greater:
        return a > b ? 1 : 0;
    case Code::Equal:
        return a == b ? 1 : 0;
    case Code::Select:
        return a != 0 ? b : c;
    }
    internal_fault("unknown code");
}

std::string spelled(const Formula::Step& step, const std::vector<std::string>& earlier) {
    constexpr std::array forms{
        "x{4}",         "{5}",         "exp({0})",    "log({0})",     "sqrt({0})",        "tanh({0})",
        "sigmoid({0})", "{3}({0})",    "{3}'({0})",   "detach({0})",  "({0} + {1})",      "({0} - {1})",
        "({0} * {1})",  "({0} / {1})", "({0} > {1})", "({0} == {1})", "({0} ? {1} : {2})"};
    const auto operand = [&](Index i) { return i < operand_count(step.code) ? earlier[step.operands.at(i)] : ""; };
    return fmt::format(fmt::runtime(forms.at(static_cast<std::size_t>(step.code))), operand(0), operand(1), operand(2),
                       name_of(step.activation), step.operands[0], step.constant);
}

} // namespace

Index operand_count(Code code) {
    return (code >= Code::Exp ? 1 : 0) + (code >= Code::Add ? 1 : 0) + (code >= Code::Select ? 1 : 0);
}

Index Formula::add(const Step& step) {
    for (Index i = 0; step.code == Code::Multiply && i < 2; ++i) {
        if (steps_[step.operands.at(i)] == Step{Code::Constant, {}, 1}) {
            return step.operands.at(1 - i);
        }
    }
    const Index place = std::ranges::find(steps_, step) - steps_.begin();
    if (place == std::ssize(steps_)) {
        steps_.push_back(step);
    }
    return place;
}

Index Formula::include(const Formula& other, const std::vector<Index>& inputs) {
    std::vector<Index> places;
    for (Step step : other.steps_) {
        for (Index i = 0; i < operand_count(step.code); ++i) {
            step.operands.at(i) = places[step.operands.at(i)];
        }
        places.push_back(step.code == Code::Input ? inputs[step.operands[0]] : add(step));
    }
    return places.back();
}

std::optional<Index> Formula::pull_back(Index place, Index operand, Index gradient) {
    const Step step = steps_[place]; // A copy, because the steps are about to grow.
    const auto [a, b, c] = step.operands;
    const auto times = [&](Index factor) { return apply(Code::Multiply, gradient, factor); };
    const auto one_minus = [&](Index x) { return apply(Code::Subtract, constant(1), x); };
    switch (step.code) {
    case Code::Exp:
        return times(place);
    case Code::Log:
        return apply(Code::Divide, gradient, a);
    case Code::Sqrt:
        return apply(Code::Divide, times(constant(0.5)), place);
    case Code::Tanh:
        return times(one_minus(apply(Code::Multiply, place, place)));
    case Code::Sigmoid:
        return times(apply(Code::Multiply, place, one_minus(place)));
    case Code::Activate:
        return times(apply(Code::Slope, step.activation, a));
    case Code::Slope:
        throw bad_input("an activation's slope has no gradient");
    case Code::Add:
        return gradient;
    case Code::Subtract:
        return operand == 0 ? gradient : times(constant(-1));
    case Code::Multiply:
        return times(operand == 0 ? b : a);
    case Code::Divide:
        return apply(Code::Divide, operand == 0 ? gradient : times(apply(Code::Multiply, place, constant(-1))), b);
    case Code::Select:
        if (operand > 0) {
            return operand == 1 ? apply(Code::Select, a, gradient, constant(0))
                                : apply(Code::Select, a, constant(0), gradient);
        }
        [[fallthrough]];
    default:
        return std::nullopt;
    }
}

std::vector<std::optional<Index>> Formula::differentiate(Index result, Index seed, Index inputs) {
    std::vector<std::optional<Index>> of_input(inputs);
    std::vector<std::optional<Index>> of_step(result + 1);
    of_step[result] = seed;
    for (Index place = result; place >= 0; --place) {
        const Step step = steps_[place];
        const std::optional<Index> gradient = of_step[place];
        if (gradient && step.code == Code::Input) {
            of_input[step.operands[0]] = gradient;
        }
        for (Index i = 0; gradient && i < operand_count(step.code); ++i) {
            std::optional<Index>& sum = of_step[step.operands.at(i)];
            if (const std::optional<Index> part = pull_back(place, i, *gradient)) {
                sum = sum ? apply(Code::Add, *sum, *part) : *part;
            }
        }
    }
    return of_input;
}

Formula Formula::pruned(Index result, std::vector<Index>& used) const {
    std::vector<bool> is_needed(result + 1);
    is_needed[result] = true;
    for (Index place = result; place >= 0; --place) {
        for (Index i = 0; is_needed[place] && i < operand_count(steps_[place].code); ++i) {
            is_needed[steps_[place].operands.at(i)] = true;
        }
    }
    Formula kept;
    std::vector<Index> places;
    for (Index place = 0; place <= result; ++place) {
        places.push_back(std::ssize(kept.steps_));
        if (!is_needed[place]) {
            continue;
        }
        Step& step = kept.steps_.emplace_back(steps_[place]);
        for (Index i = 0; i < operand_count(step.code); ++i) {
            step.operands.at(i) = places[step.operands.at(i)];
        }
        if (step.code == Code::Input) {
            used.push_back(std::exchange(step.operands[0], std::ssize(used)));
        }
    }
    return kept;
}

double Formula::evaluate(std::span<const double> inputs, std::span<double> values) const {
    for (std::size_t place = 0; place < steps_.size(); ++place) {
        const Step& step = steps_[place];
        const auto [a, b, c] = step.operands;
        values[place] = evaluated(step, step.code == Code::Input ? inputs[a] : values[a], values[b], values[c]);
    }
    return values[steps_.size() - 1];
}

std::string Formula::text() const {
    std::vector<Index> uses(steps_.size());
    for (const Step& step : steps_) {
        for (Index i = 0; i < operand_count(step.code); ++i) {
            ++uses[step.operands.at(i)];
        }
    }
    std::string definitions;
    std::vector<std::string> spellings;
    for (std::size_t place = 0; place < steps_.size(); ++place) {
        spellings.push_back(spelled(steps_[place], spellings));
        if (uses[place] > 1 && operand_count(steps_[place].code) > 0) {
            const std::string name = fmt::format("%{}", place);
            definitions += fmt::format("{} = {}; ", name, std::exchange(spellings.back(), name));
        }
    }
    return definitions + spellings.back();
}

} // namespace vernier::ops
