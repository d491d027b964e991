#include "engine/ops/registry.h"

#include "engine/ops/embedding.h"
#include "engine/ops/fused_matmul.h"
#include "engine/ops/head_loss.h"

#include <array>

namespace vernier::ops {

std::span<const RegisteredOp> registry() {
    static constexpr auto all = std::to_array<RegisteredOp>({
        {"activate"},
        {"activate_backward"},
        {"adamw"},
        {"add"},
        {"add_bias"},
        {"attention"},
        {"attention_backward"},
        {"clip_factor"},
        {"concat"},
        {"cross_entropy"},
        {"cross_entropy_backward"},
        {"dropout"},
        {"embedding"},
        {"embedding_backward"},
        {"gate"},
        {"gate_backward"},
        {"matmul"},
        {"norm"},
        {"norm_backward"},
        {"reshape"},
        {"rope"},
        {"rope_table"},
        {"sgd"},
        {"split"},
        {"sum_rows"},
        {"sum_squares"},
        // Rules apply in this order, so the patterns that save the most memory get the first claim on a node.
        {"head_loss", fuse_head_loss},
        {"embedding_accumulate", fuse_embedding_accumulate},
        {"fused_matmul", fuse_matmul_epilogue},
    });
    return all;
}

} // namespace vernier::ops
