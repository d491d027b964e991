#pragma once

#include "engine/core/monitor.h"
#include "engine/options/options.h"
#include "engine/results/scores.h"

namespace vernier {

/// Whether `eval` is asked for more than the loss.
inline bool asks_for_scores(const RunOptions& options) {
    return options.generate || !options.choices.empty() || !options.general.empty();
}

/// Has a model answer the prompts of some data, greedily or by choosing. If it is a run, its base answers too, and the
/// two are compared on general text. The predictions are written to `to`, a new file, unless that is empty.
Scoring score(const RunOptions& options, const fs::path& to, Monitor& monitor);

} // namespace vernier
