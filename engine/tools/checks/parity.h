#pragma once

#include "engine/core/monitor.h"
#include "engine/options/options.h"
#include "engine/results/parity.h"

#include <vector>

namespace vernier {

/// Compares the options' policy and device with fp32 on the CPU, or with their `reference`, on one batch. Each layer
/// starts from the reference's hidden states, so an error shows where it arises. It holds the weights of one block at a
/// time.
ParityResult check_parity(const RunOptions& options, Monitor& monitor);

} // namespace vernier
