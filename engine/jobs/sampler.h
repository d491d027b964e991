#pragma once

#include "engine/core/random.h"
#include "engine/jobs/job_data.h"

namespace vernier {

/// Decides which rows are held out, and which each step trains on. Both depend only on the options.
class Sampler {
public:
    /// The data must outlive it. Throws an Error if no row would be left to train on.
    Sampler(const JobData& data, const JobOptions& options);

    [[nodiscard]] const std::vector<Row>& held_out() const { return held_out_; }
    /// --val-fraction, as it was settled.
    [[nodiscard]] std::optional<double> held_out_share() const { return share_; }
    [[nodiscard]] Index steps_per_epoch() const { return ceil_div(std::ssize(training_), rows_per_step_); }

    /// `step` counts from 1. The last step of an epoch takes the rows that are left. Valid until the next call.
    [[nodiscard]] std::span<const Row> rows_of(Index step);
    /// The next step's, unless it begins an epoch, whose shuffle would move this step's. They leave those valid.
    [[nodiscard]] std::span<const Row> rows_after(Index step) {
        return step % steps_per_epoch() == 0 ? std::span<const Row>{} : rows_of(step + 1);
    }

private:
    RandomKey key_;
    Index rows_per_step_;
    bool shuffle_;
    double share_;
    std::vector<Row> held_out_;
    std::vector<Row> training_; ///< In file order.
    std::vector<Row> epoch_rows_;
    Index epoch_ = -1;
};

} // namespace vernier
