#pragma once

#include "engine/jobs/generation/generator.h"
#include "engine/jobs/loaded_model.h"
#include "engine/jobs/planning/inference_plan.h"

namespace vernier::testing {

/// A model, ready to generate.
struct GenerationRig {
    GenerationRig(const JobOptions& options, Index context)
        : job(options, quiet),
          chosen(prepare_inference(job, {1, context, context})),
          loaded(job, chosen.plans, quiet),
          generator(loaded[0], loaded[std::ssize(chosen.plans) - 1], context) {}

    /// The logits after each token from the `prefilled`th on, of which the first come from chunks.
    std::vector<float> logits(std::span<const TokenId> ids, Index prefilled) {
        std::vector<float> all;
        std::ranges::copy(generator.start(ids.first(prefilled), quiet), std::back_inserter(all));
        for (const TokenId id : ids.subspan(prefilled)) {
            std::ranges::copy(generator.append(id), std::back_inserter(all));
        }
        return all;
    }

    Monitor quiet;
    Job job;
    InferencePlans chosen;
    LoadedModel loaded;
    Generator generator;
};

} // namespace vernier::testing
