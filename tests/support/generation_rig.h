#pragma once

#include "engine/tools/generation/generator.h"
#include "engine/tools/generation/inference_plan.h"
#include "engine/train/feeder.h"
#include "engine/train/open_workload.h"

namespace vernier::testing {

/// A model, ready to generate.
struct GenerationRig {
    GenerationRig(const RunOptions& options, Index context)
        : workload(open_workload(options, quiet)),
          chosen(prepare_inference(workload, {1, context, context}, quiet)),
          loaded(workload, chosen, quiet),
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
    Workload workload;
    PlanSet chosen;
    LoadedModel loaded;
    Generator generator;
};

} // namespace vernier::testing
