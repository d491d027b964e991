#include "engine/results/train_result.h"

namespace vernier {

void TrainResult::add(const RunEvent& event) {
    if (const auto* step = std::get_if<StepEvent>(&event)) {
        steps = step->step;
        skipped_steps += step->skipped() ? 1 : 0;
        tokens += step->tokens;
        all_tokens += step->all_tokens;
        seconds += step->seconds;
        loss = step->tokens > 0 ? step->loss : loss;
        held_out_loss.reset();
    } else if (const auto* held_out = std::get_if<EvalEvent>(&event)) {
        held_out_loss = held_out->loss;
        first_held_out_loss = held_out->step == 0 ? held_out_loss : first_held_out_loss;
    }
}

} // namespace vernier
