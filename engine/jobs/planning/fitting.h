#pragma once

#include "engine/jobs/job.h"

#include <functional>

namespace vernier {

/// Makes plans that will share their memory.
using Planner = std::function<std::vector<PlanPtr>(const Savings&)>;

struct Fitted {
    std::vector<PlanPtr> plans;
    PlanReport report; ///< On the first.
};

/// Makes plans within a budget. It saves in this order, and no more than it must: by recomputing, which changes no
/// result; by smaller chunks of the loss; and by fewer rows in a pass. If nothing fits, the plans are those with no
/// savings, and the report has the smallest size that would.
Fitted fit(const Job& job, const Planner& planner, Index budget);

/// Every saving there is, with this many rows in a pass.
Savings utmost_savings(Index pass_rows);

/// Throws an Error, which says what would fit and what would help, unless the plan fits.
void require_fit(const PlanReport& report, const fs::path& config);

} // namespace vernier
