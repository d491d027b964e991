#include "engine/results/train_result.h"

#include <algorithm>

namespace vernier {

void TrainResult::add(const RunEvent& event) {
    if (const auto* step = std::get_if<StepEvent>(&event)) {
        steps = step->step;
        skipped_steps += step->skipped() ? 1 : 0;
        tokens += step->tokens;
        all_tokens += step->all_tokens;
        seconds += step->seconds;
        loss = step->tokens > 0 ? step->loss : loss;
        validation_loss.reset();
        for (const auto& [name, value] : step->metrics) {
            double& mean = recent_metrics.try_emplace(name, value).first->second;
            mean += (value - mean) / static_cast<double>(std::clamp<Index>(steps, 1, 10));
        }
    } else if (const auto* validation = std::get_if<EvalEvent>(&event)) {
        validation_loss = validation->loss;
        validation_metrics = validation->metrics;
        first_validation_loss = validation->step == 0 ? validation_loss : first_validation_loss;
        const bool is_lowest = !lowest_validation_loss || validation_loss < lowest_validation_loss;
        lowest_validation_loss = is_lowest ? validation_loss : lowest_validation_loss;
        stale_evaluations = is_lowest ? 0 : stale_evaluations + 1;
    }
}

} // namespace vernier
