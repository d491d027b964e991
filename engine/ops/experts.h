#pragma once

// A mixture of experts. Each token has a fixed number of slots, and `ids`, int32 [batch, tokens, slots], has the expert
// of each. So no shape depends on the routing, and no token is dropped.

#include "engine/graph/builder.h"

namespace vernier::ops {

struct Routing {
    Index slots = 0;
    bool by_sigmoid = false; ///< Else the scores are a softmax of the logits.
    bool normalizes = false; ///< Whether the chosen scores are divided by their sum plus `epsilon`.
    double epsilon = 0;
    double scale = 1;
    bool shows_load = false;

    bool operator==(const Routing&) const = default;
};

/// (logits [batch, tokens, experts], bias?) -> ids, their weights [batch, tokens, slots, 1], and if it shows the load:
/// all scores, and ones for the chosen. It chooses the highest scores plus the bias, and of equals the first.
struct Route final : Op {
    enum Output : std::uint8_t { Ids, Weights, Scores, Chosen };

    Routing routing;

    explicit Route(Routing how) : routing(how) {}

    [[nodiscard]] std::string_view name() const override { return "route"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (logits, ids, d_weights, d_scores?) -> d_logits
struct RouteBackward final : Op {
    Routing routing;

    explicit RouteBackward(Routing how) : routing(how) {}

    [[nodiscard]] std::string_view name() const override { return "route_backward"; }
    [[nodiscard]] std::string attributes() const override { return Route(routing).attributes(); }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (x [batch, tokens, slots or 1, in], weights [experts, out, in], ids) -> each slot's x times its expert's matrix.
struct GroupedMatMul final : Op {
    bool sums;     ///< Whether a token's slots are added up, into one.
    bool reversed; ///< Whether it goes from `out` to `in`, as a gradient does.

    explicit GroupedMatMul(bool over_slots, bool backwards = false) : sums(over_slots), reversed(backwards) {}

    [[nodiscard]] std::string_view name() const override { return "grouped_matmul"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] double bytes(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override { return {0, 1}; }
    [[nodiscard]] Arithmetic nearest_arithmetic(Arithmetic wanted) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (dy, x, ids) -> the weights' gradient: for each expert, the sum of dy'x over its slots.
struct GroupedOuter final : Op {
    Index experts;

    explicit GroupedOuter(Index count) : experts(count) {}

    [[nodiscard]] std::string_view name() const override { return "grouped_outer"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override { return {0, 1}; }
    [[nodiscard]] Arithmetic nearest_arithmetic(Arithmetic wanted) const override;
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
