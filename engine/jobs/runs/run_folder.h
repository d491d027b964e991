#pragma once

// Reading a run.

#include "engine/formats/run_layout.h"
#include "engine/jobs/options.h"
#include "engine/jobs/runs/events.h"
#include "engine/jobs/runs/numerics_record.h"
#include "engine/jobs/training/train_result.h"

namespace vernier {

inline constexpr Index memory_version = 1;

/// A run, finished or still going.
struct RunRecord {
    JobOptions options;
    std::vector<RunEvent> events;
    std::optional<Index> measured_bytes; ///< Its process's peak, if it has ended.
    std::optional<Index> kept_step;      ///< Of its saved model, if it has ended.

    /// Without the model's path.
    [[nodiscard]] TrainResult result() const;
    [[nodiscard]] bool diverged() const {
        return !events.empty() && std::holds_alternative<NonFiniteEvent>(events.back());
    }
};

/// A run's surveys, in the order of their steps. A long run has gigabytes of them, so each is read when it is asked
/// for.
class Surveys {
public:
    explicit Surveys(const fs::path& run);

    [[nodiscard]] Index size() const { return std::ssize(line_ends_); }
    [[nodiscard]] NumericsRecord operator[](Index i) const;
    [[nodiscard]] std::optional<NumericsRecord> of_step(Index step) const;

private:
    fs::path path_;
    std::vector<Index> line_ends_;
};

RunRecord read_run(const fs::path& path);
/// As in its RunRecord.
std::optional<Index> measured_bytes_of(const fs::path& run);

} // namespace vernier
