#pragma once

#include "engine/nn/decoder.h"

namespace vernier {

// The blocks that architectures share, under the names that Llama gave them.

struct AttentionStyle {
    bool qkv_bias = false;
    bool out_bias = false;
    std::optional<double> qk_norm; ///< If q and k have RMS norms, the offset of their weights.
    double softcap = 0;            ///< 0 for none.
    std::string_view q_norm = "q_norm", k_norm = "k_norm", out = "o_proj";
    /// If set, it changes the heads of q once they are rotated, or those of the result. It is given the layer's input.
    std::function<Tensor(Tensor heads, Tensor x)> on_queries, on_results;
};

/// What a layer adds to its input.
using Branch = std::function<Tensor(Tensor, const LayerConfig&)>;

struct PreNormStyle {
    double norm_offset = 0;
    double embedding_scale = 1;
    double branch_scale = 1;
};

/// [batch, tokens, width] -> [batch, tokens, heads, head_dim], and back.
Tensor split_heads(Tensor x, Index head_dim);
Tensor join_heads(Tensor x);

/// GQA with RoPE, as the module self_attn.
Tensor self_attention(Decoder& decoder, Tensor x, const LayerConfig& layer, const AttentionStyle& style);

/// The same from projections that are made already, within that module.
Tensor attend_projected(Decoder& decoder, Tensor x, const Tensors& qkv, const LayerConfig& layer,
                        const AttentionStyle& style);

/// SwiGLU or GeGLU, as the module mlp.
Tensor gated_mlp(Decoder& decoder, Tensor x, Index size, bool bias = false, std::string_view name = "mlp");
/// The sum of some gated MLPs that a router chooses for each token, within the current module.
Tensor mixture_of_experts(Decoder& decoder, Tensor x);

/// The whole of a model whose layers each add two branches, each of which reads an RMS norm.
Tensor pre_norm_transformer(Decoder& decoder, const Branch& mixer, const Branch& mlp, const PreNormStyle& style = {});
/// A Llama: those are attention, and a gated MLP or experts.
Tensor pre_norm_transformer(Decoder& decoder, const AttentionStyle& attention, bool mlp_bias = false,
                            const PreNormStyle& style = {});
/// The second branch of that.
Tensor mlp_or_experts(Decoder& decoder, Tensor x, const LayerConfig& layer, bool bias = false);

/// A layer of Gemma's, which has an RMS norm before and after each branch. `offset` is added to their weights.
Tensor sandwich_layer(Decoder& decoder, Tensor x, Index mlp_size, double offset,
                      const std::function<Tensor(Tensor)>& attention);

} // namespace vernier
