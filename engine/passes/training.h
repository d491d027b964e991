#pragma once

#include "engine/graph/purpose.h"
#include "engine/ops/optimizer.h"
#include "engine/passes/distribute.h"
#include "engine/passes/sparsity.h"
#include "engine/precision/resolver.h"

#include <variant>

namespace vernier {

/// The names by which the host addresses a training step, beside the forward graph's.
namespace port {
inline constexpr const char* loss_weight = "loss_weight"; ///< Input: what the loss is multiplied by for the gradients.
inline constexpr const char* learning_rate = "learning_rate";
inline constexpr const char* loss_limit = "loss_limit";     ///< Input: a larger loss in the last pass skips the step.
inline constexpr const char* norm_limit = "norm_limit";     ///< Input: so does a larger gradient norm.
inline constexpr const char* rounding_key = "rounding_key"; ///< Input, where rounding is stochastic.
inline constexpr const char* loss_scale = "loss_scale"; ///< State, where the loss is scaled. The host sets the first.
inline constexpr const char* step = "step";             ///< Input of AdamW, from 1. A skipped step does not count.
inline constexpr const char* grad_norm = "grad_norm";   ///< Output: unscaled, before clipping.
inline constexpr const char* gradient_scale = "gradient_scale"; ///< Output: NaN if the step was skipped.
} // namespace port

struct TrainingRecipe {
    /// Its weight decay applies to the parameters of rank 2 and up.
    std::variant<ops::AdamWOptions, ops::SgdOptions> optimizer;
    double clip = 0; ///< The largest global gradient norm. 0 for no clipping.
    /// Whether gradients add up over several runs of the forward and backward phases. The host zeroes them.
    bool accumulate = false;
    /// If not, the step ends with its gradients and their norm, and has no optimizer.
    bool updates = true;
    Sharding sharding;
};

/// Differentiates the loss with respect to every parameter that it depends on and that is not frozen. Each gradient is
/// an output, named after its parameter with suffix::gradient, is scaled if the loss is, and is masked if the parameter
/// is pruned.
Graph add_backward(Graph forward, bool accumulate, bool scales_loss, const Sparsity& sparsity, const Frozen& frozen);

/// Appends clipping, the decision to skip, the optimizer and the next loss scale, as ordinary nodes, to a graph from
/// add_backward(). The resolver's policy says which parameters have masters.
Graph add_optimizer(Graph graph, const TrainingRecipe& recipe, Resolver& resolver);

} // namespace vernier
