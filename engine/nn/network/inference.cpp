#include "engine/nn/network/inference.h"

#include <algorithm>

namespace vernier::network {
namespace {

/// An axis that is read at an offset plus multiples of some variables. A negative offset pads both of its ends.
struct Window {
    struct Term {
        Dim variable;
        Index times;
    };

    Solver* solver;
    Dim axis;
    std::vector<Term> terms; ///< The first is the place, which goes on for as long as the others fit.
    Index offset;
    std::string origin;

    [[nodiscard]] Index padding() const { return std::max<Index>(-offset, 0); }

    [[nodiscard]] std::optional<Index> size(Dim dim) const {
        if (solver->size(dim) == per_batch) {
            throw bad_input("the examples of a batch cannot be indexed, for each is to count alike");
        }
        return solver->size(dim);
    }

    /// The last index that is read, without one of the terms. Empty while any other is unknown.
    [[nodiscard]] std::optional<Index> reach(const Term* without) const {
        Index last = offset;
        for (const Term& term : terms) {
            const std::optional<Index> count = &term == without ? 1 : size(term.variable);
            if (!count) {
                return std::nullopt;
            }
            last = checked_sum(last + padding(), checked_product(term.times, *count - 1)) - padding();
        }
        return last;
    }

    /// How far the axis goes beyond an index.
    [[nodiscard]] Index room_after(Index last) const {
        const Index room = size(axis).value_or(0) - 1 + padding() - last;
        if (room < 0) {
            throw bad_input("it reads index {}, but {} is {}", last, solver->origin(axis), size(axis).value_or(0));
        }
        return room;
    }

    bool stretch(const Term& term) const {
        const std::optional<Index> last = reach(&term);
        if (last) {
            solver->same(term.variable, solver->dim(origin, room_after(*last) / term.times + 1));
        }
        return last.has_value();
    }

    bool operator()(Guess guess) const {
        if (!size(axis)) {
            if (const std::optional<Index> last = reach(nullptr); last && guess == Guess::FromOperands) {
                solver->same(axis, solver->dim(origin, std::max<Index>(*last + 1 - padding(), 1)));
            }
            return false;
        }
        if (terms.empty()) {
            return room_after(offset) >= 0;
        }
        for (const Term& term : terms) {
            if (guess == Guess::FromOperands && !size(term.variable)) {
                stretch(term);
            }
        }
        return stretch(terms.front());
    }
};

bool mentions(const Pattern& pattern, const std::string& name) {
    return std::ranges::any_of(
        pattern.rows, [&](const std::vector<Item>& row) { return std::ranges::count(row, name, &Item::name) > 0; });
}

} // namespace

std::vector<Solver::Part> Inference::declared(const Pattern& shape, RowKind kind) const {
    std::vector<Solver::Part> parts;
    for (const Item& item : shape.rows.at(kind)) {
        if (item.kind == Item::Kind::Axes) {
            parts.emplace_back(solver_->dims(fmt::format("{} in {}", item.name, step_->title())));
        } else {
            const std::string origin =
                fmt::format("{} axis {} of {}", row_names.at(kind), parts.size(), step_->title());
            parts.emplace_back(solver_->dim(origin, item.size, item.name));
        }
    }
    return parts;
}

Dim Inference::variable(const std::string& name) {
    const auto [entry, is_new] = result().variables.try_emplace(name);
    if (is_new) {
        entry->second = solver_->dim(fmt::format("axis {} of {}", name, step_->title()));
    }
    return std::get<Dim>(entry->second);
}

Dim Inference::window(const Item& item, const Spec& spec) {
    std::vector<Item::Term> terms = item.terms;
    const auto is_kept = [&](const Item::Term& term) { return mentions(spec.result, term.name); };
    if (const auto place = std::ranges::find_if(terms, is_kept); place != terms.end()) {
        std::iter_swap(terms.begin(), place);
    }
    const std::string origin =
        fmt::format("axis {} of {}", terms.empty() ? std::to_string(item.offset) : terms[0].name, step_->title());
    Window rule{solver_, solver_->dim("what is read along " + origin), {}, item.offset, origin};
    for (const auto& [name, times] : terms) {
        rule.terms.push_back({variable(name), times});
    }
    solver_->add(rule);
    return rule.axis;
}

Solver::Part Inference::part_for(const Item& item, const Spec& spec) {
    if (item.kind == Item::Kind::Index) {
        return window(item, spec);
    }
    if (item.kind == Item::Kind::Axes) {
        const auto [entry, is_new] = result().variables.try_emplace(item.name);
        return entry->second = is_new ? solver_->dims(item.name) : entry->second;
    }
    if (item.name.empty()) {
        throw bad_input("every axis of an einsum needs a name, and ? is none");
    }
    const Dim axis = variable(item.name);
    if (item.size) {
        solver_->same(axis, solver_->dim(fmt::format("axis {} of {}", item.name, step_->title()), item.size));
    }
    return axis;
}

void Inference::follow(const Spec& spec) {
    if (spec.operands.size() != step_->operands.size()) {
        throw bad_input("it has {} operands, and its spec has {}", step_->operands.size(), spec.operands.size());
    }
    const auto match = [&](const PerRow<Dims> rows, const Pattern& pattern) {
        for (const RowKind kind : all_rows) {
            std::vector<Solver::Part> parts;
            for (const Item& item : pattern.rows.at(kind)) {
                parts.push_back(part_for(item, spec));
            }
            solver_->joined(rows.at(kind), std::move(parts));
        }
    };
    for (Index i = 0; i < std::ssize(spec.operands); ++i) {
        match(operand(i).rows, spec.operands[i]);
    }
    match(result().rows, spec.result);
    for (const auto& [name, size] : spec.sizes) {
        if (!result().variables.contains(name)) {
            throw bad_input("its spec gives a size to {}, which no axis uses", name);
        }
        part_for({.name = name, .size = size}, spec);
    }
}

} // namespace vernier::network
