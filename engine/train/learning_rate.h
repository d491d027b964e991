#pragma once

#include "engine/planner/run_config.h"

namespace vernier {

/// Rounded up, as in transformers.
Index share_of(Index steps, double share);
Index warmup_steps(const ScheduleConfig& config, Index steps);

/// transformers' schedules, step for step: a linear warm-up from 0, and then constant, linear or cosine to 0, or
/// constant until a cosine cool-down (wsd).
class LearningRate {
public:
    /// Throws an Error if the cool-down does not go with the other options.
    LearningRate(const ScheduleConfig& config, Index steps);

    /// `step` counts from 1.
    [[nodiscard]] double at(Index step) const;

private:
    double peak_;
    Index steps_;
    Index warmup_;
    Index decay_steps_;
    bool linear_;
};

} // namespace vernier
