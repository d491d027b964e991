#pragma once

// What the rows of the table of conformance cases are written with.

#include "engine/ops/cases.h"

#include <fmt/format.h>

namespace vernier::ops {

using Cases = std::vector<Case>;
using In = const Tensors&;

inline CaseInput variable(Shape shape, double low = -1, double high = 1) {
    return {CaseInput::Kind::Variable, std::move(shape), low, high};
}

inline CaseInput constant(Shape shape, double low = -1, double high = 1) {
    return {CaseInput::Kind::Constant, std::move(shape), low, high};
}

inline CaseInput in_blocks(DType format, Shape shape, double bound = 1) {
    return {CaseInput::Kind::Constant, std::move(shape), -bound, bound, format};
}

inline CaseInput integers(Shape shape, double low, double high) {
    return {CaseInput::Kind::Integer, std::move(shape), low, high};
}

inline CaseInput records(Shape shape, double shortest, double longest) {
    return {CaseInput::Kind::Positions, std::move(shape), shortest, longest + 1};
}

inline CaseInput random_key() {
    return integers({2}, -2e9, 2e9);
}

/// For a graph with one output.
inline void row(Cases& cases, std::string name, std::vector<CaseInput> inputs, const std::function<Tensor(In)>& build) {
    cases.push_back({std::move(name), std::move(inputs), [build](In x) { return Tensors{build(x)}; }});
}

/// For one op applied to the inputs as they are.
template <class ConcreteOp>
void op_row(Cases& cases, std::string_view note, const ConcreteOp& op, std::vector<CaseInput> inputs) {
    cases.push_back({fmt::format("{} ({})", op.name(), note), std::move(inputs), [op](In x) { return emit(op, x); }});
}

void network_cases(Cases& cases);

} // namespace vernier::ops
