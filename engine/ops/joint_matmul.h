#pragma once

#include "engine/ops/fused_matmul.h"

namespace vernier::ops {

/// Several results of as many rows, each a sum of products with an epilogue, as one op: q, k and v with their adapters,
/// or the gradient of what they all read. No partial sum is stored.
///
/// For each result in turn: (a, b for each term, bias?, addend?, preactivation?) -> result, activated?
struct JointMatMul final : Op {
    struct Sum {
        std::vector<Transposes> terms;
        Epilogue epilogue;

        /// Where the epilogue's operands stand, from the sum's first input on.
        [[nodiscard]] Index bias_input() const { return 2 * std::ssize(terms); }
        [[nodiscard]] Index addend_input() const { return bias_input() + (epilogue.bias ? 1 : 0); }
        [[nodiscard]] Index preactivation_input() const { return addend_input() + (epilogue.addend ? 1 : 0); }
        [[nodiscard]] Index inputs() const {
            return preactivation_input() + (epilogue.last == Epilogue::Last::ActivateBackward ? 1 : 0);
        }
        [[nodiscard]] Index outputs() const { return epilogue.last == Epilogue::Last::Activate ? 2 : 1; }
    };

    /// Over all its sums.
    static constexpr Index most_terms = 8;

    std::vector<Sum> sums;

    explicit JointMatMul(std::vector<Sum> all) : sums(std::move(all)) {}

    /// Calls `visit(sum, first_input, first_output)` for each sum.
    template <class Visit>
    void for_each_sum(const Visit& visit) const {
        Index input = 0;
        Index output = 0;
        for (const Sum& sum : sums) {
            visit(sum, input, output);
            input += sum.inputs();
            output += sum.outputs();
        }
    }

    [[nodiscard]] std::string_view name() const override { return "joint_matmul"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    [[nodiscard]] std::vector<Index> product_operands() const override;
    [[nodiscard]] std::vector<ProductShape> products(const Types& inputs) const override;
    [[nodiscard]] bool is_fused() const override { return true; }
    [[nodiscard]] Tensors decompose(const Tensors& inputs) const override;
};

/// A MatMul, a FusedMatMul or a JointMatMul as the last, with the same operands. None for any other op.
std::optional<JointMatMul> as_joint(const Op& op);

} // namespace vernier::ops
