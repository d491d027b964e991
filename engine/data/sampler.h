#pragma once

#include "engine/data/run_data.h"

namespace vernier {

struct SamplingConfig {
    std::string path; ///< Of the data, for errors.
    Index seed = 0;
    Index step_rows = 1;
    bool shuffles = true;
    std::optional<double> validation_share; ///< Empty if validation has a file of its own.
    bool keeps_copies_together = true;
};

/// Decides which rows are held out for validation, and which each step trains on. Both depend only on the config.
class Sampler {
public:
    /// The data must outlive it. Throws an Error if no row would be left to train on.
    Sampler(const RunData& data, const SamplingConfig& config);

    [[nodiscard]] RowList& validation() { return validation_; }

    /// Those of --val-data that are also trained on. They are not held out, unless all are such.
    [[nodiscard]] Index seen_rows() const { return seen_rows_; }
    /// Records are packed once, and whole rows are shuffled, so every epoch has as many.
    [[nodiscard]] Index steps_per_epoch() const { return ceil_div(training_.size(), rows_per_step_); }

    /// `step` counts from 1. The last step of an epoch takes the rows that are left. Valid until the next call.
    [[nodiscard]] std::span<const Row> rows_of(Index step);
    /// The next step's, unless it begins an epoch, which is not shuffled yet. They leave this step's valid.
    [[nodiscard]] std::span<const Row> rows_after(Index step);

private:
    /// Puts the rows in the order of the step's epoch, and returns the step's first.
    Index seek(Index step);

    RandomKey key_;
    Index rows_per_step_;
    bool shuffle_;
    RowList validation_;
    RowList training_;
    Index seen_rows_ = 0;
    Index epoch_ = -1;
};

} // namespace vernier
