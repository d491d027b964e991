#include "engine/nn/network/solver.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

namespace vernier::network {
namespace {

constexpr Index most_axes = 16;

std::string count_of_axes(Index count) {
    return fmt::format("{} ax{}s", count, count == 1 ? "i" : "e");
}

std::string size_text(std::optional<Index> size) {
    if (!size) {
        return "?";
    }
    return *size == per_batch ? "batch" : std::to_string(*size);
}

} // namespace

Dim Solver::dim(std::string origin, std::optional<Index> size, std::string label) {
    const auto id = static_cast<Dim>(classes_.size());
    classes_.push_back({id, size, std::move(label), std::move(origin)});
    return id;
}

Dims Solver::dims(std::string name) {
    lists_.push_back({std::move(name)});
    return static_cast<Dims>(lists_.size() - 1);
}

const Solver::Class& Solver::root(Dim dim) const {
    const Class* found = &classes_[static_cast<std::size_t>(dim)];
    while (found->parent != dim) {
        dim = found->parent;
        found = &classes_[static_cast<std::size_t>(dim)];
    }
    return *found;
}

std::string Solver::describe(Dim dim) const {
    const Class& of = root(dim);
    return fmt::format("{} is {}{}{}", of.origin, of.label, of.label.empty() ? "" : "=", size_text(of.size));
}

std::string Solver::describe(Dims dims) const {
    const List& of = list(dims);
    std::vector<std::string> sizes;
    for (const Dim axis : of.axes.value_or(std::vector<Dim>{})) {
        sizes.push_back(size_text(size(axis)));
    }
    return fmt::format("{} has {}, [{}]{}", of.name, count_of_axes(std::ssize(sizes)), fmt::join(sizes, ", "),
                       of.source.empty() ? "" : ", from " + of.source);
}

void Solver::same(Dim a, Dim b) {
    // The older one is the root, which keeps the trees flat: most axes come down from an input or a weight.
    Class& kept = classes_[static_cast<std::size_t>(std::min(root(a).parent, root(b).parent))];
    Class& merged = classes_[static_cast<std::size_t>(std::max(root(a).parent, root(b).parent))];
    if (&kept == &merged) {
        return;
    }
    if ((kept.size && merged.size && kept.size != merged.size) ||
        (!kept.label.empty() && !merged.label.empty() && kept.label != merged.label)) {
        throw bad_input("two axes that must agree do not: {}, but {}", describe(a), describe(b));
    }
    if (!kept.size && (merged.size || (kept.label.empty() && !merged.label.empty()))) {
        kept.size = merged.size;
        kept.origin = merged.origin;
    }
    kept.label = kept.label.empty() ? merged.label : kept.label;
    merged.parent = kept.parent;
    ++changes_;
}

void Solver::settle(Dims dims, std::vector<Dim> axes, std::string source) {
    List& of = lists_[static_cast<std::size_t>(dims)];
    if (std::ssize(axes) > most_axes) {
        throw bad_input("{} would have more than {} axes", of.name, most_axes);
    }
    of.axes = std::move(axes);
    of.source = std::move(source);
    ++changes_;
}

void Solver::joined(Dims whole, std::vector<Part> parts) {
    if (!apply_joined(whole, parts)) {
        add([this, whole, all = std::move(parts)](Guess /*guess*/) { return apply_joined(whole, all); });
    }
}

Error Solver::mismatch(Dims whole, const std::vector<Part>& parts, Index needed, bool or_more) const {
    std::string reasons;
    for (const Part& part : parts) {
        if (const Dims* some = std::get_if<Dims>(&part); some != nullptr && list(*some).axes) {
            reasons += "; " + describe(*some);
        }
    }
    return bad_input("it needs {}{} where {}{}", or_more ? "at least " : "", count_of_axes(needed), describe(whole),
                     reasons);
}

bool Solver::apply_joined(Dims whole, const std::vector<Part>& parts) {
    std::vector<Dim> known;
    std::vector<std::pair<Dims, Index>> open; // With where each begins.
    for (const Part& part : parts) {
        if (const Dim* one = std::get_if<Dim>(&part)) {
            known.push_back(*one);
        } else if (const std::optional<std::vector<Dim>> some = axes(std::get<Dims>(part))) {
            known.insert(known.end(), some->begin(), some->end());
        } else {
            open.emplace_back(std::get<Dims>(part), std::ssize(known));
        }
    }
    const std::optional<std::vector<Dim>> all = axes(whole);
    if (!all && open.empty()) {
        settle(whole, known, name(whole).ends_with(op_) ? "" : op_);
        return true;
    }
    if (!all || open.size() > 1) {
        return false;
    }
    const Index spare = std::ssize(*all) - std::ssize(known);
    if (spare < 0 || (spare > 0 && open.empty())) {
        throw mismatch(whole, parts, std::ssize(known), !open.empty());
    }
    const Index gap = open.empty() ? 0 : open[0].second;
    for (Index i = 0; i < std::ssize(known); ++i) {
        same((*all)[i < gap ? i : i + spare], known[i]);
    }
    if (!open.empty()) {
        settle(open[0].first, {all->begin() + gap, all->begin() + gap + spare}, name(whole));
    }
    return true;
}

void Solver::broadcast(Dims result, std::vector<Dims> operands) {
    if (!apply_broadcast(result, operands, Guess::None)) {
        add([this, result, all = std::move(operands)](Guess guess) { return apply_broadcast(result, all, guess); });
    }
}

bool Solver::apply_broadcast(Dims result, std::vector<Dims> operands, Guess guess) {
    const auto length = [&](Dims dims) { return list(dims).axes ? std::ssize(*list(dims).axes) : -1; };
    std::erase_if(operands, [&](Dims dims) { return length(dims) == 0; });
    if (operands.size() <= 1) {
        joined(result, {operands.begin(), operands.end()});
        return true;
    }
    const Dims longest = std::ranges::max(operands, {}, length);
    const Dims model = length(result) >= 0 ? result : longest;
    const bool may_guess = length(result) == 0 || guess == (model == result ? Guess::FromResult : Guess::FromOperands);
    for (const Dims operand : operands) {
        if (length(operand) < 0 && (!may_guess || length(model) < 0)) {
            return false;
        }
    }
    for (const Dims operand : operands) {
        if (length(operand) < 0) {
            apply_joined(operand, {model});
        }
    }
    broadcast_axes(result, operands);
    return true;
}

/// The operands' lengths are known.
void Solver::broadcast_axes(Dims result, const std::vector<Dims>& operands) {
    std::vector<std::vector<Dim>> columns; // From the last axis.
    for (const Dims operand : operands) {
        const std::vector<Dim> own = axes(operand).value_or(std::vector<Dim>{});
        columns.resize(std::max(columns.size(), own.size()));
        for (std::size_t back = 0; back < own.size(); ++back) {
            columns[back].push_back(own[own.size() - 1 - back]);
        }
    }
    std::vector<Part> parts;
    for (; !columns.empty(); columns.pop_back()) {
        const Dim axis = dim(fmt::format("axis {} of {}", parts.size(), name(result)));
        parts.emplace_back(axis);
        if (!apply_stretch(axis, columns.back(), Guess::None)) {
            add([this, axis, column = columns.back()](Guess guess) { return apply_stretch(axis, column, guess); });
        }
    }
    apply_joined(result, parts);
}

bool Solver::apply_stretch(Dim result, std::vector<Dim> operands, Guess guess) {
    const Dim first = operands.front();
    std::erase_if(operands, [&](Dim axis) { return size(axis) == 1; });
    if (operands.empty()) {
        same(result, first);
    }
    const bool takes_all =
        operands.size() == 1 || size(result) == 1 || guess == (size(result) ? Guess::FromResult : Guess::FromOperands);
    bool done = true;
    for (const Dim axis : operands) {
        if (takes_all || size(axis)) {
            same(result, axis);
        } else {
            done = false;
        }
    }
    return done;
}

bool Solver::sweep(Guess guess) {
    const Index before = changes_;
    for (auto pending = rules_.begin(); pending != rules_.end() && (guess == Guess::None || changes_ == before);) {
        op_ = pending->op;
        try {
            pending = pending->rule(guess) ? rules_.erase(pending) : std::next(pending);
        } catch (const Error& error) {
            throw error.at(op_);
        }
    }
    return changes_ > before;
}

void Solver::solve() {
    constexpr std::array guesses{Guess::None, Guess::FromResult, Guess::FromOperands, Guess::NoInputRow};
    while (std::ranges::any_of(guesses, [&](Guess guess) { return sweep(guess); })) {
    }
}

} // namespace vernier::network
