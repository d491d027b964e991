#pragma once

#include "engine/core/index.h"

#include <algorithm>
#include <string>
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
    [[nodiscard]] const LayerParity* first_departure() const {
        const auto found = std::ranges::find_if_not(layers, &LayerParity::passed);
        return found == layers.end() ? nullptr : &*found;
    }
};

} // namespace vernier
