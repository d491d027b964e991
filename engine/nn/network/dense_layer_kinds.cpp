// The steps that have kernels of their own, which language models share.

#include "engine/nn/network/inference.h"
#include "engine/nn/network/lowering.h"
#include "engine/ops/attention.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/layout.h"
#include "engine/ops/norm.h"
#include "engine/ops/rope.h"

#include <cmath>

namespace vernier::network {
namespace {

void infer_layer_norm(Inference& in) {
    in.follow("... | ..., c ; c ; c => ... | ..., c");
}

Lowered lower_layer_norm(Lowering& out) {
    return ops::layer_norm(out.operand(0), out.operand(1), out.operand(2), out.step().number("epsilon"));
}

void infer_rms_norm(Inference& in) {
    in.follow("... | ..., c ; c => ... | ..., c");
}

Lowered lower_rms_norm(Lowering& out) {
    return ops::rms_norm(out.operand(0), out.operand(1), out.step().number("epsilon"));
}

/// As [sequences, tokens, heads, width].
Tensor by_head(Tensor x) {
    const Shape shape = x.shape();
    const Shape last{shape[shape.rank() - 3], shape[shape.rank() - 2], shape.columns()};
    return ops::reshape(x, {shape.elements() / last.elements(), last[0], last[1], last[2]});
}

Lowered lower_attention(Lowering& out) {
    const Tensor q = by_head(out.operand(0));
    const Tensor k = by_head(out.operand(1));
    const Tensor v = by_head(out.operand(2));
    return ops::reshape(ops::attention(q, k, v, {.scale = 1 / std::sqrt(q.shape().columns())}), out.shape());
}

/// For each position, the cosines of its angles and then their sines.
Tensor angle_table(Lowering& out, Index sequences, Index tokens, Index width) {
    if (width % 2 != 0) {
        throw bad_input("it turns pairs of values, so its width must be even, and is {}", width);
    }
    std::vector<double> frequencies(width / 2);
    for (Index i = 0; i < width / 2; ++i) {
        frequencies[i] =
            std::pow(out.step().number("base"), -2.0 * static_cast<double>(i) / static_cast<double>(width));
    }
    return ops::rope_table(out.counting({sequences, tokens}), std::move(frequencies), 1, DType::F32);
}

Lowered lower_rotary(Lowering& out) {
    const Tensor x = by_head(out.operand(0));
    const Shape shape = x.shape();
    return ops::reshape(ops::rope(x, angle_table(out, shape[0], shape[1], shape[3])), out.shape());
}

/// The tokens lie along the last batch axis, which cannot be that of the examples.
void require_tokens(Inference& in) {
    in.solver().add([&solver = in.solver(), tokens = in.variable("t")](Guess /*guess*/) {
        if (solver.size(tokens) == per_batch) {
            throw bad_input("it needs a batch axis of tokens after that of the examples, as in the shape '12 | 64'");
        }
        return solver.size(tokens).has_value();
    });
}

void infer_attention(Inference& in) {
    in.follow("..., t | h, d ; ..., t | g, d ; ..., t | g, d => ..., t | h, d");
    require_tokens(in);
}

void infer_rotary(Inference& in) {
    in.follow("..., t | h, d => ..., t | h, d");
    require_tokens(in);
}

void infer_sinusoids(Inference& in) {
    in.follow("..., t | d => t | d");
    require_tokens(in);
}

Lowered lower_sinusoids(Lowering& out) {
    return ops::reshape(angle_table(out, 1, out.shape()[0], out.shape()[1]), out.shape());
}

void infer_positions(Inference& in) {
    in.follow("..., t | ... -> ... => t |");
    require_tokens(in);
    in.result().classes = in.variable("t");
}

void infer_cross_entropy(Inference& in) {
    in.follow("... | ..., n ; ... | ... => ... | ...");
    in.solver().same(in.variable("n"), in.classes(1));
}

/// Its result is the sum already, so nothing but the optimizer can read it.
Lowered lower_cross_entropy(Lowering& out) {
    if (!out.is_loss() || out.options().purpose == Purpose::Predict) {
        throw bad_input("it can only be the loss itself; to compute with it, build it from log_softmax and one_hot");
    }
    return ops::cross_entropy(out.operand(0), out.fed(port::targets, {DType::I32, out.shape(1)}));
}

} // namespace

std::vector<LayerKind> dense_layer_kinds() {
    const Attribute epsilon{"epsilon", Attribute::Kind::Number, 1e-30, 1};
    const Attribute base{"base", Attribute::Kind::Number, 1, 1e12};
    return {
        {"layer_norm", {"fff"}, {epsilon}, infer_layer_norm, lower_layer_norm},
        {"rms_norm", {"ff"}, {epsilon}, infer_rms_norm, lower_rms_norm},
        {"causal_attention", {"fff"}, {}, infer_attention, lower_attention},
        {"rotary", {"f"}, {base}, infer_rotary, lower_rotary},
        {"sinusoids", {"f"}, {base}, infer_sinusoids, lower_sinusoids},
        {"positions", {"a"}, {}, infer_positions, [](Lowering& out) -> Lowered { return out.counting(out.shape()); }},
        {"cross_entropy", {"fi"}, {}, infer_cross_entropy, lower_cross_entropy},
    };
}

} // namespace vernier::network
