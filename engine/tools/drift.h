#pragma once

#include "engine/train/open_workload.h"

namespace vernier {

/// How far an export, loaded again, is from what it was made of. All measured. A share is the L2 norm of the
/// difference over that of the original.
struct Drift {
    double weights = 0;
    /// Of a merged model: the error in the adapted weights, as a share of what the adapters add to them.
    std::optional<double> update;
    /// The share of the fine-tune's change to the weights that the export has: the projection of its own change on
    /// that. Noise that is unrelated to the change does not lower it.
    std::optional<double> kept;
    double logits = 0;
    double largest_logit_change = 0;
    Index tokens = 0; ///< That the logits were computed for. None for a network.
};

/// Opens an export as any command would, which accounts for every tensor, and compares it with the workload's model.
/// Both run in fp32, a layer at a time, on tokens that are drawn by the seed. `base` is what a model with no adapters
/// was tuned from, if that is at hand.
Drift measure_drift(const Workload& original, const fs::path& path, Monitor& monitor, const Model* base = nullptr);

} // namespace vernier
