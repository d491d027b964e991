#pragma once

// Reading a run.

#include "engine/formats/run_layout.h"
#include "engine/options/options.h"
#include "engine/results/events.h"
#include "engine/results/numerics_record.h"
#include "engine/results/train_result.h"

namespace vernier {

inline constexpr Index memory_version = 1;

/// A run, finished or still going.
struct RunRecord {
    RunOptions options;
    std::vector<RunEvent> events;
    std::optional<Index> measured_bytes; ///< Its process's peak, if it has ended.
    std::optional<Index> kept_step;      ///< Of its saved model, if it has ended.

    /// Without the model's path.
    [[nodiscard]] TrainResult result() const;
    [[nodiscard]] bool diverged() const {
        return !events.empty() && std::holds_alternative<NonFiniteEvent>(events.back());
    }
};

RunRecord read_run(const fs::path& path);
/// As in its RunRecord.
std::optional<Index> measured_bytes_of(const fs::path& run);

} // namespace vernier
