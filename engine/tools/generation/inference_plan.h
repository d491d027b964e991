#pragma once

#include "engine/train/open_workload.h"

namespace vernier {

struct InferenceShape {
    Index batch = 1;
    Index context = 0; ///< The tokens of a sequence, which size the KV cache.
    Index prompt = 0;  ///< The most of them that are known at the start.
};

/// The first plan takes a chunk of the prompt, and the last takes one token. They are one if the chunk is 1. The
/// report's options hold the shape and the chunk.
///
/// With --chunk, or else the one that takes the prompt in the fewest passes that fit. Then it binds the
/// model's weights. Throws an Error, before it downloads any, if nothing fits.
PlanSet prepare_inference(const Workload& workload, const InferenceShape& shape, Monitor& monitor);

/// For a Batcher: a ragged plan, and one for a single token. The report's shape has as many rows as there are sequences
/// that fit. It binds the weights likewise.
PlanSet prepare_batches(const Workload& workload, Index sequences, Index context, Monitor& monitor);

/// What `generate` would run for the planner's batch, whether or not that fits the budget.
PlanReport plan_inference(const Planner& planner, Index budget);

/// Throws an Error, which says what would help, unless the plan fits.
void require_inference_fit(const PlanReport& report, const fs::path& config);
/// Halves the context of one sequence until its cache fits.
Index fitting_context(const Workload& workload, Index most, Monitor& monitor);

} // namespace vernier
