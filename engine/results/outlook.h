#pragma once

#include "engine/results/plan_report.h"
#include "engine/results/schedule.h"

namespace vernier {

/// What a run would be, before it has begun. All predicted.
struct Outlook {
    PlanReport report;
    std::optional<Schedule> schedule; ///< None without data.
    std::optional<double> seconds;    ///< Of its steps and evaluations.
    bool needs_download = false;
    bool has_random_weights = false;
    std::vector<std::string> objectives; ///< Those that can learn from the data, with the usual one first.
};

/// A suggestion, planned for the budget. All predicted.
struct WayToFit {
    Suggestion suggestion;
    double relative_time = 1; ///< For a token, beside the plan that does not fit.
};

/// What an export would come to. All predicted.
struct ExportOutlook {
    Index bytes = 0;
    double drift = 0; ///< Of the weights, as a share of their norm.
};

} // namespace vernier
