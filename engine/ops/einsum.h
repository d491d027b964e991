#pragma once

#include "engine/graph/builder.h"

namespace vernier::ops {

/// The index along one axis of a tensor: an offset, plus a multiple of the counters of some loops.
struct AxisIndex {
    struct Term {
        Index loop;
        Index times = 1;

        bool operator==(const Term&) const = default;
    };

    Index extent;
    std::vector<Term> terms;
    Index offset = 0;

    /// Whether it is one loop's counter and nothing else, and runs along the whole axis.
    [[nodiscard]] bool is_plain(const std::vector<Index>& loops) const;
    [[nodiscard]] bool stays_inside(const std::vector<Index>& loops) const;

    bool operator==(const AxisIndex&) const = default;
};

/// Which element of a tensor goes with each point of a nest of loops.
using Access = std::vector<AxisIndex>;

/// Of the tensor whose axes are these loops.
Access plain_access(const std::vector<Index>& loops, const std::vector<Index>& order);
Shape shape_of(const Access& access);

/// Loops, and the elements that each of their points reads and writes. A point at which any index lies outside its
/// axis counts for nothing, which is how padding is said.
struct LoopNest {
    std::vector<Index> loops; ///< Their extents.
    std::vector<Access> inputs;
    Access output;

    [[nodiscard]] double points() const;
    /// The same points, writing what this reads as `input`, and reading there what this writes.
    [[nodiscard]] LoopNest reversed(Index input) const;
};

enum class Reduction : std::uint8_t { Sum, Max };

/// (a, b?) -> for each element, `scale` times the sum of a b over the points that write it. With Reduction::Max it
/// takes one operand, and gives the largest. Permuting, slicing, unfolding and pooling are all this op, and so are
/// their gradients. contract() chooses a matrix product in its place wherever there is one.
struct Einsum final : Op {
    LoopNest nest;
    Reduction reduction;
    double scale;

    explicit Einsum(LoopNest loops, Reduction how = Reduction::Sum, double times = 1)
        : nest(std::move(loops)), reduction(how), scale(times) {}

    [[nodiscard]] std::string_view name() const override { return "einsum"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    /// A sum over all axes but one soon overflows fp16.
    [[nodiscard]] bool needs_fp32(Index /*output*/) const override { return nest.output.size() == 1; }
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (x, dy) -> dx, of a maximum. Elements that tie share the gradient evenly. It finds the maxima again, because a
/// policy may have stored them in another type than x.
struct MaxBackward final : Op {
    LoopNest nest;

    explicit MaxBackward(LoopNest loops) : nest(std::move(loops)) {}

    [[nodiscard]] std::string_view name() const override { return "max_backward"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& /*types*/) const override { return 3 * nest.points(); }
    void reference(const ReferenceCall& call) const override;
};

/// Sums the product of one or two tensors, of one shape, over the axes along which a tensor of `shape` would be
/// broadcast to them. Adds no kernel if that leaves nothing to do.
Tensor sum_to(const Tensors& factors, const Shape& shape, double scale = 1);

} // namespace vernier::ops
