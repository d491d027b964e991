#pragma once

#include "engine/train/train_monitor.h"

namespace vernier {

struct TimeEstimate {
    Index steps = 0;         ///< Of the whole run.
    double step_seconds = 0; ///< Measured.
    double seconds = 0;      ///< Predicted for the steps and the validation losses, without loading and saving.
};

/// Times a few steps of the very run, and writes nothing.
TimeEstimate estimate_time(const RunOptions& options, TrainMonitor& monitor);

} // namespace vernier
