#include "engine/models/coreml/writer.h"

#include <algorithm>

namespace vernier::coreml {

Shape broadcast(const Shape& a, const Shape& b) {
    std::vector<Index> extents = (a.rank() >= b.rank() ? a : b).extents();
    const std::vector<Index>& shorter = (a.rank() >= b.rank() ? b : a).extents();
    std::transform(shorter.rbegin(), shorter.rend(), extents.rbegin(), extents.rbegin(), std::ranges::max);
    return Shape(extents);
}

Var Writer::unary(const std::string& op, const Var& x, Operands further) {
    further.emplace("x", x);
    return program_->apply(op, further, x.type, x.shape);
}

Var Writer::binary(const std::string& op, const Var& x, const Var& y) {
    const bool compares = op == "greater" || op == "equal";
    return program_->apply(op, {{"x", x}, {"y", y}}, compares ? Type::Bool : x.type, broadcast(x.shape, y.shape));
}

Var Writer::activation(ops::Activation kind, const Var& x) {
    if (kind == ops::Activation::Relu || kind == ops::Activation::Silu) {
        return unary(kind == ops::Activation::Relu ? "relu" : "silu", x);
    }
    return unary("gelu", x,
                 {{"mode", program_->text(kind == ops::Activation::GeluErf ? "EXACT" : "TANH_APPROXIMATION")}});
}

Var Writer::reshape(const Var& x, const Shape& shape) {
    // No reshape gives a scalar, and one element broadcasts as one would.
    const Shape to = shape.rank() == 0 ? Shape{1} : shape;
    return x.shape == to
               ? x
               : program_->apply("reshape", {{"x", x}, {"shape", program_->integers(to.extents())}}, x.type, to);
}

Var Writer::transpose(const Var& x, const std::vector<Index>& order) {
    if (std::ranges::is_sorted(order)) {
        return x;
    }
    std::vector<Index> extents(order.size());
    std::ranges::transform(order, extents.begin(), [&](Index axis) { return x.shape[axis]; });
    return program_->apply("transpose", {{"x", x}, {"perm", program_->integers(order)}}, x.type, Shape(extents));
}

Var Writer::columns(const Var& x, Index first, Index count) {
    const Shape shape = x.shape.with_columns(count);
    std::vector<Index> begin(shape.rank());
    begin.back() = first;
    return program_->apply(
        "slice_by_size",
        {{"x", x}, {"begin", program_->integers(begin)}, {"size", program_->integers(shape.extents())}}, x.type, shape);
}

Var Writer::side_by_side(const Vars& parts) {
    Operands operands{{"axis", program_->integer(-1)}, {"interleave", program_->boolean(false)}};
    Index width = 0;
    for (const Var& part : parts) {
        operands.emplace("values", part);
        width += part.shape.columns();
    }
    return program_->apply("concat", operands, parts[0].type, parts[0].shape.with_columns(width));
}

Var Writer::reduce(const std::string& op, const Var& x, const std::vector<Index>& axes) {
    std::vector<Index> extents = x.shape.extents();
    for (const Index axis : axes) {
        extents[axis] = 1;
    }
    return program_->apply(op, {{"x", x}, {"axes", program_->integers(axes)}, {"keep_dims", program_->boolean(true)}},
                           x.type, Shape(extents));
}

Var Writer::matmul(const Var& x, const Var& y, Transposes transposes) {
    const Index rows = x.shape[x.shape.rank() - (transposes.a ? 1 : 2)];
    const Index width = y.shape[y.shape.rank() - (transposes.b ? 2 : 1)];
    return program_->apply("matmul",
                           {{"x", x},
                            {"y", y},
                            {"transpose_x", program_->boolean(transposes.a)},
                            {"transpose_y", program_->boolean(transposes.b)}},
                           x.type, x.shape.without_last().with_columns(rows).with_appended(width));
}

} // namespace vernier::coreml
