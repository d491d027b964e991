#pragma once

#include "engine/core/monitor.h"
#include "engine/jobs/options.h"

#include <vector>

namespace vernier {

struct LayerParity {
    std::string name;
    double error = 0; ///< Measured: the root mean square of each token's relative L2 error.
    double tolerance = 0;

    /// An error that is not a number departs too.
    [[nodiscard]] bool passed() const { return error <= tolerance; }
};

struct ParityResult {
    std::vector<LayerParity> layers; ///< The embeddings, each block, the final norm and the head.
    Index tokens = 0;
    bool emulated = false;

    /// Null if every layer has passed.
    [[nodiscard]] const LayerParity* first_departure() const;
};

/// Compares the options' policy and device with fp32 on the CPU, or with their `reference`, on one batch. Each layer
/// starts from the reference's hidden states, so an error shows where it arises. It holds the weights of one block at a
/// time.
ParityResult check_parity(const JobOptions& options, Monitor& monitor);

} // namespace vernier
