#pragma once

#include "engine/nn/network/shapes.h"
#include "engine/nn/network/solver.h"

namespace vernier::network {

/// What stands for a step's Form until it is solved.
struct Unknowns {
    PerRow<Dims> rows;
    std::optional<Dim> classes;
    std::map<std::string, Solver::Part> variables;
};

/// What a layer kind states its rules with, for one step.
class Inference {
public:
    /// The step's own unknowns are the last.
    Inference(Solver& solver, const Network& network, std::vector<Unknowns>& all)
        : solver_(&solver), network_(&network), step_(&network[std::ssize(all) - 1]), all_(&all) {}

    [[nodiscard]] Solver& solver() const { return *solver_; }
    [[nodiscard]] const Step& step() const { return *step_; }
    [[nodiscard]] Unknowns& result() const { return all_->back(); }
    [[nodiscard]] const Unknowns& operand(Index i) const { return (*all_)[step_->operands[i]]; }
    [[nodiscard]] std::string operand_title(Index i) const { return (*network_)[step_->operands[i]].title(); }
    /// The operand must hold integers.
    [[nodiscard]] Dim classes(Index i) const { return operand(i).classes.value_or(Dim{}); }

    /// The axes of one row of a shape that a user wrote.
    [[nodiscard]] std::vector<Solver::Part> declared(const Pattern& shape, RowKind kind) const;
    /// The operands and the result are related as those of this einsum are.
    void follow(const Spec& spec);
    void follow(std::string_view spec) { follow(parse_spec(spec)); }
    /// A variable of what was followed, which stands for one axis.
    [[nodiscard]] Dim variable(const std::string& name);

private:
    Solver::Part part_for(const Item& item, const Spec& spec);
    Dim window(const Item& item, const Spec& spec);

    Solver* solver_;
    const Network* network_;
    const Step* step_;
    std::vector<Unknowns>* all_;
};

} // namespace vernier::network
