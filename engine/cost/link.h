#pragma once

#include "engine/core/index.h"

#include <cmath>

namespace vernier {

/// What lies between two ranks. By default, 10 Gbit Ethernet.
struct Link {
    double bandwidth = 1.25e9; ///< Bytes a second, in each direction.
    double latency = 30e-6;    ///< Seconds, for one message.

    /// Around a ring: each rank sends a part 2 (ranks - 1) times.
    [[nodiscard]] double all_reduce_seconds(double bytes, Index ranks) const {
        const auto n = static_cast<double>(ranks);
        return 2 * (n - 1) * (latency + bytes / n / bandwidth);
    }

    /// Down a tree, in pieces that follow each other.
    [[nodiscard]] double broadcast_seconds(double bytes, Index ranks) const {
        return ranks > 1 ? std::ceil(std::log2(ranks)) * latency + bytes / bandwidth : 0;
    }
};

} // namespace vernier
