#pragma once

#include "engine/formats/coreml_program.h"
#include "engine/graph/lowering_table.h"
#include "engine/ops/activation.h"

namespace vernier::coreml {

using Vars = std::vector<Var>;

/// The shape that both broadcast to.
Shape broadcast(const Shape& a, const Shape& b);

/// Core ML's common ops in one float type, with their shapes worked out.
class Writer {
public:
    Writer(Program& program, Type real) : program_(&program), real_(real) {}

    [[nodiscard]] Program& program() const { return *program_; }
    [[nodiscard]] Type real() const { return real_; }

    Var number(double value) { return program_->number(value, real_); }
    /// Element by element.
    Var unary(const std::string& op, const Var& x, Operands further = {});
    /// The same, broadcasting.
    Var binary(const std::string& op, const Var& x, const Var& y);
    Var activation(ops::Activation kind, const Var& x);
    Var times(const Var& x, double factor) { return factor == 1 ? x : binary("mul", x, number(factor)); }

    Var reshape(const Var& x, const Shape& shape);
    Var transpose(const Var& x, const std::vector<Index>& order);
    /// `count` of x's columns.
    Var columns(const Var& x, Index first, Index count);
    Var side_by_side(const Vars& parts);
    /// The axes stay, with size 1.
    Var reduce(const std::string& op, const Var& x, const std::vector<Index>& axes);
    /// Of the last two axes. The others are x's.
    Var matmul(const Var& x, const Var& y, Transposes transposes);

    /// What each layer would otherwise store again.
    std::map<std::string, Var>& shared() { return shared_; }

private:
    Program* program_;
    Type real_;
    std::map<std::string, Var> shared_;
};

/// For each op that can be lowered: its results, from its operands and its types. One that has a case which Core ML
/// cannot express throws an Error that says which.
using LoweringTable = BasicLoweringTable<Vars, Writer&, const Vars&, const Signature&>;

void add_decoder_ops(LoweringTable& table);
void add_network_ops(LoweringTable& table);

} // namespace vernier::coreml
