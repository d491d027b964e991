#include "engine/nn/transformer.h"

#include "engine/ops/add.h"
#include "engine/ops/layout.h"

namespace vernier {

Tensor split_heads(Tensor x, const LayerConfig& layer) {
    const Shape shape = x.shape();
    return ops::reshape(x, shape.with_columns(shape.columns() / layer.head_dim).with_appended(layer.head_dim));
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
    const auto place = [&](std::string_view norm, Tensor projected) {
        const Tensor heads = split_heads(projected, layer);
        return decoder.rotate(style.qk_norm ? decoder.rms_norm(norm, heads, *style.qk_norm) : heads, layer);
    };
    const Tensors qkv{project("q_proj", decoder.config().heads), project("k_proj", layer.kv_heads),
                      project("v_proj", layer.kv_heads)};
    const Tensor q = place("q_norm", qkv[0]);
    const Tensor k = place("k_norm", qkv[1]);
    const Tensor mixed = decoder.attend(q, k, split_heads(qkv[2], layer), layer, style.softcap);
    return decoder.linear("o_proj", join_heads(mixed), decoder.config().hidden_size, style.out_bias);
}

Tensor gated_mlp(Decoder& decoder, Tensor x, Index size, bool bias) {
    const ModuleScope scope = decoder.module("mlp");
    const Tensor gate = decoder.linear("gate_proj", x, size, bias);
    const Tensor gated = ops::gate(gate, decoder.linear("up_proj", x, size, bias), decoder.config().activation);
    return decoder.linear("down_proj", gated, decoder.config().hidden_size, bias);
}

Tensor pre_norm_transformer(Decoder& decoder, const AttentionStyle& attention, bool mlp_bias) {
    const auto norm = [&](std::string_view name, Tensor x) { return decoder.rms_norm(name, x); };
    const auto layer = [&](Tensor x, Index index) {
        const LayerConfig& sizes = decoder.config().layers[index];
        x = ops::add(x, self_attention(decoder, norm("input_layernorm", x), sizes, attention));
        return ops::add(x, gated_mlp(decoder, norm("post_attention_layernorm", x), sizes.mlp_size, mlp_bias));
    };
    return decoder.stack(decoder.embed_tokens(), "layers", layer, "norm", norm);
}

Tensor sandwich_layer(Decoder& decoder, Tensor x, Index mlp_size, double offset,
                      const std::function<Tensor(Tensor)>& attention) {
    const auto norm = [&](std::string_view name, Tensor y) { return decoder.rms_norm(name, y, offset); };
    x = ops::add(x, norm("post_attention_layernorm", attention(norm("input_layernorm", x))));
    return ops::add(
        x, norm("post_feedforward_layernorm", gated_mlp(decoder, norm("pre_feedforward_layernorm", x), mlp_size)));
}

} // namespace vernier
