#include "engine/ops/contraction.h"

#include "engine/ops/convolution.h"
#include "engine/ops/layout.h"
#include "engine/ops/matmul.h"
#include "engine/ops/scale.h"

#include <algorithm>

namespace vernier::ops {
namespace {

using Loops = std::vector<Index>;

Loops operator+(Loops first, const Loops& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Each once, in the order of the axes.
Loops loops_of(const Access& access) {
    Loops loops;
    for (const AxisIndex& axis : access) {
        for (const AxisIndex::Term& term : axis.terms) {
            if (std::ranges::count(loops, term.loop) == 0) {
                loops.push_back(term.loop);
            }
        }
    }
    return loops;
}

/// Those of `these` that are among `those`, or those that are not.
Loops filtered(Loops these, const Loops& those, bool among) {
    std::erase_if(these, [&](Index loop) { return (std::ranges::count(those, loop) > 0) != among; });
    return these;
}

Index points_of(const LoopNest& nest, const Loops& loops) {
    return shape_of(plain_access(nest.loops, loops)).elements();
}

/// Whether the tensor's memory is already that of one whose axes are these loops.
bool lies_as(const LoopNest& nest, Access access, Loops order) {
    std::erase_if(access, [&](const AxisIndex& axis) { return axis.extent == 1 && axis.stays_inside(nest.loops); });
    for (AxisIndex& axis : access) {
        std::erase_if(axis.terms, [&](AxisIndex::Term term) { return nest.loops[term.loop] == 1; });
    }
    std::erase_if(order, [&](Index loop) { return nest.loops[loop] == 1; });
    return access == plain_access(nest.loops, order);
}

/// The tensor with these loops as its axes, summed over any others that it has, and then given this shape.
Tensor arranged(const LoopNest& nest, Tensor x, const Access& access, const Loops& order, const Shape& shape) {
    if (lies_as(nest, access, order)) {
        return reshape(x, shape);
    }
    Loops extents(nest.loops.size(), 1);
    for (const Index loop : loops_of(access) + order) {
        extents[loop] = nest.loops[loop];
    }
    return reshape(emit(Einsum({extents, {access}, plain_access(extents, order)}), {x})[0], shape);
}

/// The loops of a product, by the tensors that they index.
struct Groups {
    Loops batch, rows, columns, depth;

    explicit Groups(const LoopNest& nest) {
        const Loops a = loops_of(nest.inputs[0]);
        const Loops b = loops_of(nest.inputs[1]);
        const Loops out = loops_of(nest.output);
        batch = filtered(filtered(out, a, true), b, true);
        rows = filtered(filtered(out, a, true), b, false);
        columns = filtered(filtered(out, a, false), b, true);
        depth = filtered(filtered(b, a, true), out, false);
    }

    /// A batch of products with a single row or column, as in a depthwise convolution, is faster as plain loops.
    [[nodiscard]] bool is_product() const {
        return !depth.empty() && (batch.empty() ? !(rows + columns).empty() : !rows.empty() && !columns.empty());
    }
};

Tensor multiply(const LoopNest& nest, const Tensors& inputs) {
    const Groups groups(nest);
    const auto& [batch, rows, columns, depth] = groups;
    const Transposes turned{!lies_as(nest, nest.inputs[0], batch + rows + depth) &&
                                lies_as(nest, nest.inputs[0], batch + depth + rows),
                            !lies_as(nest, nest.inputs[1], batch + depth + columns)};
    const auto matrix = [&](Index input, const Loops& outer, const Loops& inner) {
        Shape shape{points_of(nest, batch), points_of(nest, outer), points_of(nest, inner)};
        if (groups.batch.empty()) {
            // A product keeps its rows' axes, so that a bias and an activation can follow it with no view between.
            shape = input == 0 && !turned.a ? shape_of(plain_access(nest.loops, outer)).with_appended(shape[2])
                                            : Shape{shape[1], shape[2]};
        }
        return arranged(nest, inputs[input], nest.inputs[input], groups.batch + outer + inner, shape);
    };
    const Tensor a = turned.a ? matrix(0, depth, rows) : matrix(0, rows, depth);
    const Tensor b = turned.b ? matrix(1, columns, depth) : matrix(1, depth, columns);
    const Tensor product = batch.empty() ? matmul(a, b, turned) : emit(BatchedMatMul(turned), {a, b})[0];
    const Access made = plain_access(nest.loops, batch + rows + columns);
    return arranged(nest, reshape(product, shape_of(made)), made, loops_of(nest.output), shape_of(nest.output));
}

/// `axis` of the image, if it moves with this axis of the result and this one of the kernel.
std::optional<Window> window_of(const AxisIndex& axis, const AxisIndex& result, const AxisIndex& kernel) {
    const auto place = std::ranges::find(axis.terms, result.terms[0].loop, &AxisIndex::Term::loop);
    const auto tap = std::ranges::find(axis.terms, kernel.terms[0].loop, &AxisIndex::Term::loop);
    if (axis.terms.size() != 2 || place == axis.terms.end() || tap == axis.terms.end() || place == tap ||
        axis.offset > 0) {
        return std::nullopt;
    }
    return Window{axis.extent, result.extent, kernel.extent, place->times, tap->times, -axis.offset};
}

/// If the nest is image [batch..., places..., channels] by kernel [filters, taps..., channels], with one place or two.
std::optional<ConvolutionSize> convolution_in(const LoopNest& nest) {
    const Access& image = nest.inputs[0];
    const Access& kernel = nest.inputs[1];
    const Index places = std::ssize(kernel) - 2;
    const Index leading = std::ssize(image) - places - 1;
    const auto is_plain = [&](const AxisIndex& axis) { return axis.is_plain(nest.loops); };
    if (places < 1 || places > 2 || leading < 0 || image.size() != nest.output.size() ||
        std::ssize(nest.loops) != leading + 2 * places + 2 || !std::ranges::all_of(kernel, is_plain) ||
        image.back() != kernel.back() || kernel.front() != nest.output.back() ||
        !std::equal(image.begin(), image.begin() + leading, nest.output.begin())) {
        return std::nullopt;
    }
    const auto window = [&](Index i) { return window_of(image[leading + i], nest.output[leading + i], kernel[1 + i]); };
    const std::optional<Window> down = places == 2 ? window(0) : Window{};
    const std::optional<Window> across = window(places - 1);
    const auto is_every_pixel = [](const Window& each) {
        return each.taps == 1 && each.input == each.output && each.padding == 0;
    };
    if (!down || !across || (is_every_pixel(*down) && is_every_pixel(*across))) {
        return std::nullopt;
    }
    return ConvolutionSize{shape_of({image.begin(), image.begin() + leading}).elements(), kernel.back().extent,
                           kernel.front().extent, *down, *across};
}

Tensor product(LoopNest nest, Tensors inputs) {
    const Groups groups(nest);
    if (!groups.rows.empty() && groups.rows.back() == loops_of(nest.output).back() && !groups.columns.empty()) {
        std::swap(nest.inputs[0], nest.inputs[1]); // The result's last axis should be among the columns.
        std::swap(inputs[0], inputs[1]);
    }
    if (const std::optional<ConvolutionSize> size = convolution_in(nest)) {
        const Tensors operands{reshape(inputs[0], size->image()), reshape(inputs[1], size->kernel())};
        return reshape(emit(Convolution(*size), operands)[0], shape_of(nest.output));
    }
    return multiply(nest, inputs);
}

} // namespace

Tensor contract(const LoopNest& nest, const Tensors& inputs, Reduction reduction, double scale) {
    if (inputs.size() == 2 && reduction == Reduction::Sum && Groups(nest).is_product()) {
        return ops::scale(product(nest, inputs), scale);
    }
    if (inputs.size() == 1 && scale == 1 && lies_as(nest, nest.inputs[0], loops_of(nest.output))) {
        return reshape(inputs[0], shape_of(nest.output));
    }
    return emit(Einsum(nest, reduction, scale), inputs)[0];
}

} // namespace vernier::ops
