#include "engine/ops/einsum.h"

#include "engine/ops/checks.h"
#include "engine/ops/layout.h"
#include "engine/ops/map.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vernier::ops {
namespace {

std::string loop_name(Index loop) {
    return loop < 26 ? std::string(1, static_cast<char>('a' + loop)) : fmt::format("i{}", loop);
}

/// "a, 2b+d-1<28"
std::string describe(const Access& access, const std::vector<Index>& loops) {
    std::vector<std::string> axes;
    for (const AxisIndex& axis : access) {
        std::string& text = axes.emplace_back();
        for (const auto [loop, times] : axis.terms) {
            text += (text.empty() ? "" : "+") + (times == 1 ? "" : std::to_string(times)) + loop_name(loop);
        }
        text += axis.offset == 0 && !text.empty() ? "" : fmt::format("{:+}", axis.offset);
        text += axis.is_plain(loops) ? "" : fmt::format("<{}", axis.extent);
    }
    return fmt::format("{}", fmt::join(axes, ","));
}

std::string describe(const LoopNest& nest) {
    std::vector<std::string> inputs;
    inputs.reserve(nest.inputs.size());
    for (const Access& input : nest.inputs) {
        inputs.push_back(describe(input, nest.loops));
    }
    return fmt::format("{} => {} over {}", fmt::join(inputs, " ; "), describe(nest.output, nest.loops),
                       fmt::join(nest.loops, "x"));
}

/// Negative if the point lies outside the tensor.
Index element_at(const Access& access, const std::vector<Index>& point) {
    Index element = 0;
    for (const AxisIndex& axis : access) {
        Index index = axis.offset;
        for (const auto [loop, times] : axis.terms) {
            index += times * point[loop];
        }
        if (index < 0 || index >= axis.extent) {
            return -1;
        }
        element = element * axis.extent + index;
    }
    return element;
}

/// Calls `visit(a, b, out)` with the elements of each point that counts. With one input, `b` is 0.
template <class Visit>
void for_each_point(const LoopNest& nest, const Visit& visit) {
    std::vector<Index> point(nest.loops.size());
    for (auto left = static_cast<Index>(nest.points()); left > 0; --left) {
        const Index a = element_at(nest.inputs[0], point);
        const Index b = nest.inputs.size() > 1 ? element_at(nest.inputs[1], point) : 0;
        if (const Index out = element_at(nest.output, point); std::min({a, b, out}) >= 0) {
            visit(a, b, out);
        }
        for (Index loop = std::ssize(point) - 1; loop >= 0 && ++point[loop] == nest.loops[loop]; --loop) {
            point[loop] = 0;
        }
    }
}

void find_maxima(const LoopNest& nest, std::span<const double> x, std::span<double> maxima) {
    std::ranges::fill(maxima, -HUGE_VAL);
    for_each_point(nest, [&](Index a, Index /*b*/, Index out) {
        maxima[out] = x[a] > maxima[out] || std::isnan(x[a]) ? x[a] : maxima[out];
    });
}

/// The shape under which a tensor broadcasts to the output, if that is all that the nest does with it.
std::optional<Shape> broadcast_shape(const LoopNest& nest, const Access& input) {
    std::vector<Index> extents;
    auto next = input.begin();
    for (const AxisIndex& axis : nest.output) {
        if (!axis.is_plain(nest.loops)) {
            return std::nullopt;
        }
        const bool has_axis = next != input.end() && *next == axis;
        extents.push_back(has_axis ? axis.extent : 1);
        next += has_axis ? 1 : 0;
    }
    const bool sums_nothing = nest.points() == static_cast<double>(shape_of(nest.output).elements());
    return next == input.end() && sums_nothing ? std::optional(Shape(extents)) : std::nullopt;
}

/// The gradient of a reduction is a broadcast, and as a Map it can fuse with what reads it.
Tensor sum_or_broadcast(const LoopNest& nest, const Tensors& inputs, double scale) {
    Formula formula;
    Index product = formula.constant(scale);
    Tensors spread;
    for (Index i = 0; i < std::ssize(inputs); ++i) {
        const std::optional<Shape> shape = broadcast_shape(nest, nest.inputs[i]);
        if (!shape) {
            return emit(Einsum(nest, Reduction::Sum, scale), inputs)[0];
        }
        spread.push_back(reshape(inputs[i], *shape));
        product = formula.apply(Code::Multiply, product, formula.input(i));
    }
    return map(inputs[0].builder(), formula, product, spread, shape_of(nest.output));
}

} // namespace

bool AxisIndex::is_plain(const std::vector<Index>& loops) const {
    return terms.size() == 1 && terms[0].times == 1 && offset == 0 && loops[terms[0].loop] == extent;
}

bool AxisIndex::stays_inside(const std::vector<Index>& loops) const {
    Index last = offset;
    for (const auto [loop, times] : terms) {
        last += times * (loops[loop] - 1);
    }
    return offset >= 0 && last < extent;
}

Access plain_access(const std::vector<Index>& loops, const std::vector<Index>& order) {
    Access access;
    for (const Index loop : order) {
        access.push_back({loops[loop], {{loop}}});
    }
    return access;
}

Shape shape_of(const Access& access) {
    std::vector<Index> extents(access.size());
    std::ranges::transform(access, extents.begin(), &AxisIndex::extent);
    return Shape(std::move(extents));
}

double LoopNest::points() const {
    return static_cast<double>(Shape(loops).elements());
}

LoopNest LoopNest::reversed(Index input) const {
    LoopNest nest = *this;
    std::swap(nest.inputs[input], nest.output);
    return nest;
}

std::string Einsum::attributes() const {
    return fmt::format("{}{}{}", reduction == Reduction::Max ? "max " : "", describe(nest),
                       scale == 1 ? "" : fmt::format(", times {}", scale));
}

Types Einsum::infer(const Types& inputs) const {
    require_count(inputs, std::ssize(nest.inputs));
    require(inputs.size() == 1 || (inputs.size() == 2 && reduction == Reduction::Sum),
            "a sum takes one operand or two, and a maximum one");
    require(is_float(inputs[0].dtype), "takes floats");
    require(reduction == Reduction::Sum || scale == 1, "a maximum has no scale");
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        require_type(inputs[i], {inputs[0].dtype, shape_of(nest.inputs[i])}, "an operand");
    }
    return {{inputs[0].dtype, shape_of(nest.output)}};
}

double Einsum::flops(const Signature& types) const {
    const bool only_moves = nest.inputs.size() == 1 && nest.points() <= elements(types.outputs[0]);
    return only_moves ? 0 : nest.points() * static_cast<double>(nest.inputs.size());
}

GradientList Einsum::gradient(const GradientRequest& request) const {
    if (reduction == Reduction::Max) {
        return {emit(MaxBackward(nest), {request.inputs[0], request.incoming()})[0]};
    }
    GradientList gradients;
    for (Index i = 0; i < std::ssize(request.inputs); ++i) {
        Tensors operands = request.inputs;
        operands[i] = request.incoming();
        gradients.emplace_back(sum_or_broadcast(nest.reversed(i), operands, scale));
    }
    return gradients;
}

void Einsum::reference(const ReferenceCall& call) const {
    if (reduction == Reduction::Max) {
        return find_maxima(nest, call.inputs[0], call.outputs[0]);
    }
    for_each_point(nest, [&](Index a, Index b, Index out) {
        call.outputs[0][out] += scale * call.inputs[0][a] * (call.inputs.size() > 1 ? call.inputs[1][b] : 1);
    });
}

std::string MaxBackward::attributes() const {
    return describe(nest);
}

Types MaxBackward::infer(const Types& inputs) const {
    require_count(inputs, 2);
    require_type(inputs[1], Einsum(nest, Reduction::Max).infer({inputs[0]})[0], "the gradient");
    return {inputs[0]};
}

void MaxBackward::reference(const ReferenceCall& call) const {
    const std::span<const double> x = call.inputs[0];
    std::vector<double> maxima(call.inputs[1].size());
    std::vector<double> ties(maxima.size());
    find_maxima(nest, x, maxima);
    for_each_point(nest, [&](Index a, Index /*b*/, Index out) { ties[out] += x[a] == maxima[out] ? 1 : 0; });
    for_each_point(nest, [&](Index a, Index /*b*/, Index out) {
        call.outputs[0][a] += x[a] == maxima[out] ? call.inputs[1][out] / ties[out] : 0;
    });
}

Tensor sum_to(const Tensors& factors, const Shape& shape, double scale) {
    const Shape from = factors[0].shape();
    if (from.elements() == shape.elements() && factors.size() == 1 && scale == 1) {
        return reshape(factors[0], shape);
    }
    std::vector<Index> all(from.rank());
    std::iota(all.begin(), all.end(), 0);
    Access kept;
    for (Index axis = 0; axis < shape.rank(); ++axis) {
        const Index loop = axis + from.rank() - shape.rank();
        kept.push_back(shape[axis] == 1 ? AxisIndex{1, {}} : AxisIndex{shape[axis], {{loop}}});
    }
    return emit(
        Einsum({from.extents(), {factors.size(), plain_access(from.extents(), all)}, kept}, Reduction::Sum, scale),
        factors)[0];
}

} // namespace vernier::ops
