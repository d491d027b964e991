#pragma once

// What mixes a record's tokens without attention. `positions` are int32 [batch, tokens], and count from 0 through each
// record. A sequence that arrives in chunks also has a cache and `slots`, which come last. See cache.h.

#include "engine/graph/builder.h"

namespace vernier::ops {

/// (x [batch, tokens, channels], weight [channels, 1, taps], positions, cache?, slots?) -> for each channel, a weighted
/// sum of the last few tokens of the record. The last tap is the token's own. The cache is a ring of one head, which
/// has what came before the chunk.
struct CausalConvolution final : Op {
    enum Input : std::uint8_t { X, Weight, Positions, Cache, Slots };

    bool reversed; ///< Whether it reads the tokens that follow, which gives the gradient.

    explicit CausalConvolution(bool backwards = false) : reversed(backwards) {}

    [[nodiscard]] std::string_view name() const override { return "causal_convolution"; }
    [[nodiscard]] std::string attributes() const override { return reversed ? "reversed" : ""; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    void reference(const ReferenceCall& call) const override;
};

/// (x, dy, positions) -> the weight's gradient.
struct CausalConvolutionBackward final : Op {
    Index taps;

    explicit CausalConvolutionBackward(Index width) : taps(width) {}

    [[nodiscard]] std::string_view name() const override { return "causal_convolution_backward"; }
    [[nodiscard]] std::string attributes() const override;
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    void reference(const ReferenceCall& call) const override;
};

namespace delta_input {
enum : std::uint8_t { Q, K, V, LogDecay, Strength, Positions, State, Slots, DOut = State };
} // namespace delta_input

/// The gated delta rule (Yang et al., 2025). Each head has a state S [key size, value size], which a record starts as
/// zeros. A token decays it, moves what it recalls for k towards v, and reads it with q:
///
///     S = exp(g) S;  S += beta k (v - k'S)';  out = q'S
///
/// (q, k, v [batch, tokens, heads, size], g, beta [batch, tokens, heads], positions, states?, slots?) -> out, states?
/// The states are [sequences, heads key size, value size].
struct DeltaRule final : Op {
    [[nodiscard]] std::string_view name() const override { return "delta_rule"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    [[nodiscard]] GradientList gradient(const GradientRequest& request) const override;
    [[nodiscard]] std::vector<Overwrite> overwrites(const Types& inputs) const override;
    /// A state takes in thousands of small corrections.
    [[nodiscard]] bool needs_fp32(Index output) const override { return output == 1; }
    void reference(const ReferenceCall& call) const override;
};

/// (q, k, v, g, beta, positions, d_out) -> the gradients of the first five. No state is kept for it.
struct DeltaRuleBackward final : Op {
    [[nodiscard]] std::string_view name() const override { return "delta_rule_backward"; }
    [[nodiscard]] Types infer(const Types& inputs) const override;
    [[nodiscard]] double flops(const Signature& types) const override;
    /// A quarter goes to making the states again.
    [[nodiscard]] double useful_share() const override { return 0.75; }
    void reference(const ReferenceCall& call) const override;
};

} // namespace vernier::ops
