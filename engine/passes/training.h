#pragma once

#include "engine/graph/graph.h"
#include "engine/ops/optimizer.h"

#include <variant>

namespace vernier {

/// The names by which the host addresses a training step.
namespace port {
inline constexpr const char* loss = "loss";               ///< Output of the forward graph: a scalar.
inline constexpr const char* loss_weight = "loss_weight"; ///< Input: what the loss is multiplied by for the gradients.
inline constexpr const char* learning_rate = "learning_rate";
inline constexpr const char* step = "step";             ///< Input, from 1.
inline constexpr const char* grad_norm = "grad_norm";   ///< Output: before clipping.
inline constexpr const char* gradient_suffix = ".grad"; ///< After a parameter's name, the output that is its gradient.
} // namespace port

struct TrainingRecipe {
    /// Its weight decay applies to the parameters of rank 2 and up.
    std::variant<ops::AdamWOptions, ops::SgdOptions> optimizer;
    double clip = 0; ///< The largest global gradient norm. 0 for no clipping.
    /// Whether gradients add up over several runs of the forward and backward phases. The host zeroes them.
    bool accumulate = false;
};

/// Differentiates the loss with respect to every parameter that it depends on.
Graph add_backward(Graph forward, bool accumulate);

/// Appends clipping and the optimizer, as ordinary nodes, to a graph from add_backward().
Graph add_optimizer(Graph graph, const TrainingRecipe& recipe);

} // namespace vernier
