#pragma once

#include "engine/formats/files.h"
#include "engine/results/events.h"

namespace vernier {

/// All measured.
struct TrainResult {
    Index steps = 0;
    Index skipped_steps = 0;
    bool emulated = false;      ///< See Plan::is_emulated().
    bool stopped = false;       ///< On request, before the last step. It can be resumed.
    std::optional<double> loss; ///< Of the last step that had targets.
    std::optional<double> first_validation_loss;
    std::optional<double> validation_loss; ///< At the last step.
    std::optional<EvalEvent> kept;         ///< The earlier step whose weights were saved, if the last one's were not.
    Index tokens = 0;                      ///< The targets.
    Index all_tokens = 0;
    double seconds = 0;                  ///< In the steps.
    fs::path model;                      ///< Or the adapter.
    std::string_view counted = "tokens"; ///< What the targets are called.
    std::optional<double> lowest_validation_loss;
    Index stale_evaluations = 0; ///< Since the one that was lowest.
    bool lost_patience = false;  ///< That is why it ended before the last step.
    Metrics recent_metrics;      ///< A running mean over about ten steps.
    Metrics validation_metrics;  ///< The last that were measured.

    void add(const RunEvent& event);
    [[nodiscard]] Index saved_step() const { return kept ? kept->step : steps; }
    [[nodiscard]] std::optional<double> saved_validation_loss() const { return kept ? kept->loss : validation_loss; }
    /// Those that say most of the saved weights: the validation rows', if there are any.
    [[nodiscard]] const Metrics& saved_metrics() const {
        return kept ? kept->metrics : validation_metrics.empty() ? recent_metrics : validation_metrics;
    }
};

} // namespace vernier
