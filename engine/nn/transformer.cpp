#include "engine/nn/transformer.h"

#include "engine/ops/add.h"
#include "engine/ops/layout.h"
#include "engine/ops/scale.h"
#include "engine/ops/term.h"

namespace vernier {

Tensor split_heads(Tensor x, Index head_dim) {
    const Shape shape = x.shape();
    return ops::reshape(x, shape.with_columns(shape.columns() / head_dim).with_appended(head_dim));
}

Tensor join_heads(Tensor x) {
    const Shape shape = x.shape();
    return ops::reshape(x, shape.without_last().with_columns(shape[2] * shape[3]));
}

Tensor self_attention(Decoder& decoder, Tensor x, const LayerConfig& layer, const AttentionStyle& style) {
    const ModuleScope scope = decoder.module("self_attn");
    const auto project = [&](std::string_view name, Index heads) {
        return decoder.linear(name, x, checked_product(heads, layer.head_dim), style.qkv_bias);
    };
    const Tensors qkv{project("q_proj", decoder.config().heads), project("k_proj", layer.kv_heads),
                      project("v_proj", layer.kv_heads)};
    return attend_projected(decoder, x, qkv, layer, style);
}

Tensor attend_projected(Decoder& decoder, Tensor x, const Tensors& qkv, const LayerConfig& layer,
                        const AttentionStyle& style) {
    const auto place = [&](std::string_view norm, Tensor projected) {
        const Tensor heads = split_heads(projected, layer.head_dim);
        return decoder.rotate(style.qk_norm ? decoder.rms_norm(norm, heads, *style.qk_norm) : heads, layer);
    };
    const auto changed = [&](const auto& change, Tensor heads) { return change ? change(heads, x) : heads; };
    const Tensor q = changed(style.on_queries, place(style.q_norm, qkv[0]));
    const Tensor k = place(style.k_norm, qkv[1]);
    const Tensor mixed = decoder.attend(q, k, split_heads(qkv[2], layer.head_dim), layer, style.softcap);
    return decoder.linear(style.out, join_heads(changed(style.on_results, mixed)), decoder.config().hidden_size,
                          style.out_bias);
}

Tensor gated_mlp(Decoder& decoder, Tensor x, Index size, bool bias, std::string_view name) {
    const ModuleScope scope = decoder.module(name);
    const Tensor gate = decoder.linear("gate_proj", x, size, bias);
    const Tensor gated = ops::gate(gate, decoder.linear("up_proj", x, size, bias), decoder.config().activation);
    return decoder.linear("down_proj", gated, decoder.config().hidden_size, bias);
}

/// The router's weights come before the last product, so that nothing as wide as the model exists for each slot.
Tensor mixture_of_experts(Decoder& decoder, Tensor x) {
    const DecoderConfig& config = decoder.config();
    const Index size = config.experts.mlp_size;
    const auto route = decoder.route(x);
    const Tensor routed = [&] {
        const auto& [ids, weights] = route;
        const ModuleScope scope = decoder.module("experts");
        const Tensors halves =
            ops::split(decoder.expert_linear("gate_up_proj", split_heads(x, config.hidden_size), 2 * size, ids, false),
                       {size, size});
        const Tensor weighted = ops::multiply(ops::gate(halves[0], halves[1], config.activation), weights);
        return join_heads(decoder.expert_linear("down_proj", weighted, config.hidden_size, ids, true));
    }();
    if (config.experts.shared_mlp_size == 0) {
        return routed;
    }
    const Tensor shared = gated_mlp(decoder, x, config.experts.shared_mlp_size, false, "shared_expert");
    return ops::add(routed, ops::sigmoid_gate(shared, decoder.linear("shared_expert_gate", x, 1)));
}

Tensor mlp_or_experts(Decoder& decoder, Tensor x, const LayerConfig& layer, bool bias) {
    if (!layer.has_experts) {
        return gated_mlp(decoder, x, layer.mlp_size, bias);
    }
    const ModuleScope scope = decoder.module("mlp");
    return mixture_of_experts(decoder, x);
}

Tensor pre_norm_transformer(Decoder& decoder, const Branch& mixer, const Branch& mlp, const PreNormStyle& style) {
    const auto norm = [&](std::string_view name, Tensor x) { return decoder.rms_norm(name, x, style.norm_offset); };
    const auto layer = [&](Tensor x, Index index) {
        const LayerConfig& sizes = decoder.config().layers[index];
        x = ops::add(x, ops::scale(mixer(norm("input_layernorm", x), sizes), style.branch_scale));
        return ops::add(x, ops::scale(mlp(norm("post_attention_layernorm", x), sizes), style.branch_scale));
    };
    return decoder.stack(decoder.embed_tokens(style.embedding_scale), "layers", layer, "norm", norm);
}

Tensor pre_norm_transformer(Decoder& decoder, const AttentionStyle& attention, bool mlp_bias,
                            const PreNormStyle& style) {
    return pre_norm_transformer(
        decoder, [&](Tensor x, const LayerConfig& layer) { return self_attention(decoder, x, layer, attention); },
        [&](Tensor x, const LayerConfig& layer) { return mlp_or_experts(decoder, x, layer, mlp_bias); }, style);
}

Tensor sandwich_layer(Decoder& decoder, Tensor x, Index mlp_size, double offset,
                      const std::function<Tensor(Tensor)>& attention) {
    const auto norm = [&](std::string_view name, Tensor y) { return decoder.rms_norm(name, y, offset); };
    x = ops::add(x, norm("post_attention_layernorm", attention(norm("input_layernorm", x))));
    return ops::add(
        x, norm("post_feedforward_layernorm", gated_mlp(decoder, norm("pre_feedforward_layernorm", x), mlp_size)));
}

} // namespace vernier
