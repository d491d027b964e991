#pragma once

#include "engine/core/monitor.h"
#include "engine/options/options.h"
#include "engine/results/precision_search.h"

namespace vernier {

/// Pins each matrix of a language model to the block format that keeps the predictions on the options' data nearest to
/// the model's own, within --file-size and --budget. All else is as in the options' policy, whose own pins stay.
SearchResult tune_bits(const RunOptions& options, Monitor& monitor);

} // namespace vernier
