#pragma once

#include "engine/cost/card.h"

#include <optional>
#include <string>
#include <vector>

namespace vernier {

/// What planning needs to know of a device. It is plain data, so it can describe one that is not here.
struct DeviceSpec {
    std::string name;        ///< The backend: "cpu".
    std::string description; ///< The hardware, and how the backend drives it.
    Index threads = 1;
    std::vector<DType> dtypes; ///< Those that its kernels take.
    /// The types narrower than fp32 that it has instructions to multiply matrices in.
    std::vector<DType> native_inputs;
    std::optional<Card> card; ///< None for a device that computes in this process's memory.
    Index streams = 1;        ///< The most tasks that a plan runs at once on a card.
    Index lanes = 1;          ///< The floats in a vector of a CPU.
    Index panel_width = 0;    ///< The columns in a panel of its GEMM, if that packs any.

    /// The description, with its threads or streams.
    [[nodiscard]] std::string describe() const {
        const Index count = card ? streams : threads;
        return description + ", " + std::to_string(count) + (card ? " stream" : " thread") + (count == 1 ? "" : "s");
    }

    /// On a card by its data sheet, or on a typical CPU. It is for weighing pieces of work against each other.
    [[nodiscard]] double nominal_seconds(const Cost& cost, DType input) const {
        constexpr double flops_per_core = 100e9;
        constexpr double bytes_per_core = 10e9;
        return card ? card->seconds(cost, input)
                    : (cost.flops / flops_per_core + cost.bytes / bytes_per_core) / static_cast<double>(threads);
    }
};

} // namespace vernier
