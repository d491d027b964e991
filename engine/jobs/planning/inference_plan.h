#pragma once

#include "engine/jobs/job.h"

namespace vernier {

struct InferenceShape {
    Index batch = 1;
    Index context = 0; ///< The tokens of a sequence, which size the KV cache.
    Index prompt = 0;  ///< The most of them that are known at the start.
};

/// The plans that generate, which share their memory.
struct InferencePlans {
    /// The first takes a chunk of the prompt, and the last takes one token. They are one if the chunk is 1.
    std::vector<PlanPtr> plans;
    PlanReport report; ///< Of the first. Its options hold the shape and the chunk.
    Index chunk = 1;
};

/// With the job's --chunk, or else the one that takes the prompt in the fewest passes that fit. Then it binds the
/// model's weights. Throws an Error, before it downloads any, if nothing fits.
InferencePlans prepare_inference(Job& job, const InferenceShape& shape);

/// What `generate` would run for the job's --batch and --seq, whether or not that fits the budget.
PlanReport plan_inference(Job& job, Index budget);

/// Throws an Error, which says what would help, unless the plan fits.
void require_inference_fit(const PlanReport& report, const fs::path& config);

} // namespace vernier
