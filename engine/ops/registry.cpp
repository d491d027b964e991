#include "engine/ops/registry.h"

#include "engine/core/error.h"
#include "engine/ops/attention.h"
#include "engine/ops/embedding.h"
#include "engine/ops/fused_matmul.h"
#include "engine/ops/head_loss.h"
#include "engine/ops/norm.h"

#include <algorithm>
#include <array>

namespace vernier::ops {
namespace {

const RegisteredOp& entry_of(const Op& op) {
    const auto found = std::ranges::find(registry(), op.name(), &RegisteredOp::name);
    ensure(found != registry().end(), "every op is registered");
    return *found;
}

} // namespace

std::span<const RegisteredOp> registry() {
    static constexpr auto all = std::to_array<RegisteredOp>({
        {"activate", "activation"},
        {"activate_backward", "activation"},
        {"adamw"},
        {"add", "add"},
        {"add_bias", "matmul"},
        {"all_reduce"},
        {.name = "attention", .kind = "attention", .late_fusion = attend_without_split},
        {"attention_backward", "attention"},
        {"await_all_reduce"},
        {"batched_matmul", "matmul"},
        {"broadcast"},
        {"cache_write", "attention"},
        {"cached_attention", "attention"},
        {"cast"},
        {"causal_convolution", "attention"},
        {"causal_convolution_backward", "attention"},
        {"clip_factor"},
        {"concat", "layout"},
        {"convolution", "matmul"},
        {"cross_entropy", "loss"},
        {"cross_entropy_backward", "loss"},
        {"delta_rule", "attention"},
        {"delta_rule_backward", "attention"},
        {"dropout", "dropout"},
        {"einsum", "layout"},
        {"embedding", "embedding"},
        {"embedding_backward", "embedding"},
        {.name = "gate", .kind = "activation", .is_always_recomputed = true},
        {"gate_backward", "activation"},
        {"gather_rows", "layout"},
        {"grouped_matmul", "matmul"},
        {"grouped_outer", "matmul"},
        {"guard"},
        {"joint_matmul", "matmul"},
        {"map", "activation"},
        {"matmul", "matmul"},
        {"max_backward", "layout"},
        {"norm", "norm"},
        {.name = "norm_backward", .kind = "norm", .trimming = freeze_norm_backward},
        {"reshape", "layout"},
        {"rope", "rope"},
        {"rope_table", "rope"},
        {"route", "activation"},
        {"route_backward", "activation"},
        {"scale", "add"},
        {"scale_loss"},
        {"scatter_rows", "layout"},
        {"segment_spread", "loss"},
        {"segment_sum", "loss"},
        {"sgd"},
        {"soft_cap", "activation"},
        {"sparse_mask", "matmul"},
        {"sparse_matmul", "matmul"},
        {"sparse_pack", "matmul"},
        {"split", "layout"},
        {"sum_rows", "matmul"},
        {"sum_squares"},
        {"statistics"},
        {"update_scale"},
        // Rules apply in this order, so the patterns that save the most memory get the first claim on a node.
        {.name = "head_loss", .kind = "matmul", .fusion = fuse_head_loss, .trimming = fuse_head_gradients},
        {"embedding_accumulate", "embedding", fuse_embedding_accumulate},
        {"fused_matmul", "matmul", fuse_matmul_epilogue},
        {.name = "residual_norm", .kind = "norm", .late_fusion = WithResidual<Norm>::fuse},
        {.name = "residual_norm_backward", .kind = "norm", .late_fusion = WithResidual<NormBackward>::fuse},
    });
    return all;
}

std::string_view kind_of(const Op& op) {
    return entry_of(op).kind;
}

bool is_always_recomputed(const Op& op) {
    return entry_of(op).is_always_recomputed;
}

} // namespace vernier::ops
