// The steps that move elements, and compute none.

#include "engine/nn/network/inference.h"
#include "engine/nn/network/lowering.h"
#include "engine/ops/contraction.h"
#include "engine/ops/embedding.h"
#include "engine/ops/layout.h"
#include "engine/ops/map.h"

#include <algorithm>
#include <numeric>

namespace vernier::network {
namespace {

using Rows = PerRow<Dims>;

/// In the order of memory. Empty while the length of any is unknown.
std::optional<std::vector<Dim>> axes_of(const Solver& solver, std::span<const Dims> rows) {
    std::vector<Dim> all;
    for (const Dims row : rows) {
        const std::optional<std::vector<Dim>> axes = solver.axes(row);
        if (!axes) {
            return std::nullopt;
        }
        all.insert(all.end(), axes->begin(), axes->end());
    }
    return all;
}

/// The product or the sum of the sizes that are known, and the axes whose sizes are not.
struct Total {
    Index known;
    std::vector<Dim> unknown;

    Total(const Solver& solver, std::span<const Dim> axes, Index (*combine)(Index, Index), Index none) : known(none) {
        for (const Dim axis : axes) {
            const std::optional<Index> size = solver.size(axis);
            if (size == per_batch) {
                throw bad_input("the axis of examples cannot be cut, joined or merged with another");
            }
            if (size) {
                known = combine(known, *size);
            } else {
                unknown.push_back(axis);
            }
        }
    }
};

bool have_as_many_elements(Solver& solver, std::span<const Dim> from, std::span<const Dim> to,
                           const std::string& source) {
    const Total a(solver, from, checked_product, 1);
    const Total b(solver, to, checked_product, 1);
    if (a.unknown.size() + b.unknown.size() > 1) {
        return false;
    }
    const auto& [whole, part] = a.unknown.empty() ? std::tie(a, b) : std::tie(b, a);
    if (part.unknown.empty() ? a.known != b.known : whole.known % part.known != 0) {
        throw bad_input("{}{} elements of {} cannot be laid out as {}{}", a.unknown.empty() ? "" : "a multiple of ",
                        a.known, source, b.unknown.empty() ? "" : "a multiple of ", b.known);
    }
    if (!part.unknown.empty()) {
        solver.same(part.unknown[0], solver.dim("the free axis of " + solver.op(), whole.known / part.known));
    }
    return true;
}

/// A shape with no bar keeps the whole batch row. One with a bar keeps only the axis of examples.
void infer_reshape(Inference& in) {
    Solver& solver = in.solver();
    const Pattern shape = parse_shape(in.step().text("shape"));
    const Rows from = in.operand(0).rows;
    const Rows to = in.result().rows;
    const Rows declared{solver.dims("its batch row"), to[Output], to[Input]};
    for (const RowKind kind : all_rows) {
        solver.joined(declared.at(kind), in.declared(shape, kind));
    }
    const Dims kept = solver.dims("what it keeps of the batch row");
    const Rows moved{solver.dims("the rest of the batch row"), from[Output], from[Input]};
    solver.joined(from[Batch], {kept, moved[Batch]});
    solver.joined(to[Batch], {kept, declared[Batch]});
    solver.add([=, &solver](Guess /*guess*/) {
        const std::optional<std::vector<Dim>> batch = solver.axes(from[Batch]);
        if (!shape.has_batch) {
            solver.joined(moved[Batch], {});
        } else if (batch) {
            const bool has_examples = !batch->empty() && solver.size(batch->front()) == per_batch;
            solver.joined(kept, {batch->begin(), batch->begin() + (has_examples ? 1 : 0)});
        }
        return !shape.has_batch || batch;
    });
    solver.add([=, &solver, source = in.operand_title(0)](Guess /*guess*/) {
        const std::optional<std::vector<Dim>> a = axes_of(solver, moved);
        const std::optional<std::vector<Dim>> b = axes_of(solver, declared);
        return a && b && have_as_many_elements(solver, *a, *b, source);
    });
    in.result().classes = in.operand(0).classes;
}

Index axis_among(Index axis, Index rank) {
    if (axis < -rank || axis >= rank) {
        throw bad_input("there is no axis {} among {}", axis, rank);
    }
    return axis < 0 ? axis + rank : axis;
}

/// Gives `rows` the axes of `model`, but for one, which it returns.
Dim all_alike_but(Solver& solver, const Rows& rows, const Rows& model, Index axis) {
    const Dim own = solver.dim(fmt::format("axis {} of {}", axis, solver.op()));
    for (const RowKind kind : all_rows) {
        std::vector<Solver::Part> parts;
        for (const Dim shared : solver.axes(model.at(kind)).value_or(std::vector<Dim>{})) {
            parts.emplace_back(axis-- == 0 ? own : shared);
        }
        solver.joined(rows.at(kind), parts);
    }
    return own;
}

/// The operands and the result differ in one axis only. `relate` is a rule over those, with the result's last.
void infer_along_axis(Inference& in, const std::function<bool(Solver&, std::span<const Dim>)>& relate) {
    std::vector<Rows> tensors;
    tensors.reserve(in.step().operands.size() + 1);
    for (Index i = 0; i < std::ssize(in.step().operands); ++i) {
        tensors.push_back(in.operand(i).rows);
    }
    tensors.push_back(in.result().rows);
    in.solver().add([=, &solver = in.solver(), axis = in.step().whole("axis")](Guess /*guess*/) {
        const auto model =
            std::ranges::find_if(tensors, [&](const Rows& rows) { return axes_of(solver, rows).has_value(); });
        if (model == tensors.end()) {
            return false;
        }
        const Index place = axis_among(axis, std::ssize(axes_of(solver, *model).value_or(std::vector<Dim>{})));
        std::vector<Dim> own(tensors.size());
        std::ranges::transform(tensors, own.begin(),
                               [&](const Rows& rows) { return all_alike_but(solver, rows, *model, place); });
        solver.add([=, &solver](Guess /*guess*/) { return relate(solver, own); });
        return true;
    });
}

struct Range {
    Index first, count;
};

/// As in Python, a negative place counts from the end, and an end that lies beyond it stops there.
Range range_of(const Step& step, Index size) {
    const auto place = [&](Index given) { return given < 0 ? given + size : std::min(given, size); };
    const Index first = place(step.whole("begin"));
    const Index end = place(step.whole("end"));
    if (first < 0 || end <= first) {
        throw bad_input("from {} to {} there is nothing on an axis of size {}", step.whole("begin"), step.whole("end"),
                        size);
    }
    return {first, ceil_div(end - first, step.whole("step"))};
}

void infer_slice(Inference& in) {
    infer_along_axis(in, [step = in.step()](Solver& solver, std::span<const Dim> axes) {
        const Total whole(solver, axes.first(1), checked_sum, 0);
        if (whole.unknown.empty()) {
            solver.same(axes[1],
                        solver.dim("the axis that is cut by " + step.title(), range_of(step, whole.known).count));
        }
        return whole.unknown.empty();
    });
}

Lowered lower_slice(Lowering& out) {
    const std::vector<Index> loops = out.shape().extents();
    const Index axis = axis_among(out.step().whole("axis"), std::ssize(loops));
    std::vector<Index> order(loops.size());
    std::iota(order.begin(), order.end(), 0);
    ops::LoopNest nest{loops, {ops::plain_access(loops, order)}, ops::plain_access(loops, order)};
    const Index size = out.shape(0)[axis];
    nest.inputs[0][axis] = {size, {{axis, out.step().whole("step")}}, range_of(out.step(), size).first};
    return ops::contract(nest, {out.operand(0)});
}

bool add_up(Solver& solver, std::span<const Dim> axes) {
    const Total parts(solver, axes.first(axes.size() - 1), checked_sum, 0);
    const Total whole(solver, axes.last(1), checked_sum, 0);
    const std::string origin = "the axis that is joined by " + solver.op();
    if (parts.unknown.empty()) {
        solver.same(axes.back(), solver.dim(origin, parts.known));
        return true;
    }
    if (parts.unknown.size() == 1 && whole.unknown.empty()) {
        solver.same(parts.unknown[0], solver.dim(origin, std::max<Index>(whole.known - parts.known, 1)));
    }
    return false;
}

Lowered lower_concat(Lowering& out) {
    const std::vector<Index> extents = out.shape().extents();
    const Index axis = axis_among(out.step().whole("axis"), std::ssize(extents));
    const Index rows = Shape(std::vector(extents.begin(), extents.begin() + axis)).elements();
    Tensors parts;
    for (Index i = 0; i < std::ssize(out.step().operands); ++i) {
        parts.push_back(ops::reshape(out.operand(i), {rows, out.shape(i).elements() / rows}));
    }
    return ops::reshape(parts.size() == 1 ? parts[0] : ops::concat(parts), out.shape());
}

void infer_gather(Inference& in) {
    in.follow("n, ..row.. ; ... | ..places.. => ... | ..places.., ..row..");
    in.solver().same(in.variable("n"), in.classes(1));
}

Lowered lower_gather(Lowering& out) {
    const Shape table = out.shape(0);
    const Tensor rows = ops::reshape(out.operand(0), {table[0], table.elements() / table[0]});
    const Shape ids = out.shape(1);
    return ops::reshape(ops::embedding(rows, ids.rank() > 0 ? out.operand(1) : ops::reshape(out.operand(1), {1})),
                        out.shape());
}

void infer_one_hot(Inference& in) {
    in.follow("... | ... => ... | ..., n");
    in.solver().same(in.variable("n"), in.classes(0));
}

Lowered lower_one_hot(Lowering& out) {
    ops::Formula formula;
    const Index result = formula.apply(ops::Code::Equal, formula.input(0), formula.input(1));
    const Tensors operands{ops::reshape(out.operand(0), out.shape().with_columns(1)),
                           out.counting({out.shape().columns()})};
    return ops::map(out.builder(), formula, result, operands, out.shape());
}

} // namespace

std::vector<LayerKind> layout_layer_kinds() {
    constexpr auto whole = Attribute::Kind::Whole;
    constexpr double far = 1 << 30;
    const Attribute axis{"axis", whole, -48, 47};
    return {
        {"reshape",
         {"a"},
         {{"shape"}},
         infer_reshape,
         [](Lowering& out) -> Lowered { return ops::reshape(out.operand(0), out.shape()); }},
        {"slice",
         {"f"},
         {axis, {"begin", whole, -far, far}, {"end", whole, -far, far}, {"step", whole, 1, far}},
         infer_slice,
         lower_slice},
        {"concat", {"f", 1, 256}, {axis}, [](Inference& in) { infer_along_axis(in, add_up); }, lower_concat},
        {"gather", {"fi"}, {}, infer_gather, lower_gather},
        {"one_hot", {"i"}, {}, infer_one_hot, lower_one_hot},
    };
}

} // namespace vernier::network
