#pragma once

#include "engine/nn/decoder.h"

namespace vernier {

// The blocks that architectures share, under the names that Llama gave them.

struct AttentionStyle {
    bool qkv_bias = false;
    bool out_bias = false;
    std::optional<double> qk_norm; ///< If q and k have RMS norms, the offset of their weights.
    double softcap = 0;            ///< 0 for none.
};

/// [batch, tokens, width] -> [batch, tokens, heads, head_dim], and back.
Tensor split_heads(Tensor x, const LayerConfig& layer);
Tensor join_heads(Tensor x);

/// GQA with RoPE, as the module self_attn.
Tensor self_attention(Decoder& decoder, Tensor x, const LayerConfig& layer, const AttentionStyle& style);

/// SwiGLU or GeGLU, as the module mlp.
Tensor gated_mlp(Decoder& decoder, Tensor x, Index size, bool bias = false);

/// The whole of a Llama: each layer adds attention and then a gated MLP, each of which reads an RMS norm.
Tensor pre_norm_transformer(Decoder& decoder, const AttentionStyle& attention, bool mlp_bias = false);

/// A layer of Gemma's, which has an RMS norm before and after each branch. `offset` is added to their weights.
Tensor sandwich_layer(Decoder& decoder, Tensor x, Index mlp_size, double offset,
                      const std::function<Tensor(Tensor)>& attention);

} // namespace vernier
