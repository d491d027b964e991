#pragma once

#include "engine/planner/planner.h"

namespace vernier {

/// Makes plans within a budget. It saves in this order, and no more than it must: by recomputing, which changes no
/// result; by smaller chunks of the loss; and by smaller micro-batches. If nothing fits, the plans are those with no
/// savings, and the report has the smallest size that would.
PlanSet fit(const Planner& planner, const std::vector<Purpose>& purposes, Index budget);

/// Every saving there is, with micro-batches of this size.
Savings utmost_savings(Index micro_batch);

/// Throws an Error, which says what takes the memory and what would fit, unless the plan fits.
void require_fit(const PlanReport& report, const fs::path& config);

/// The least memory that a planner's workload can be run in.
using SizeOf = std::function<Index(const Planner&)>;

/// That of the plans for these purposes.
SizeOf size_of_plans(std::vector<Purpose> purposes);

/// For a workload that does not fit: plans it again with each change that a user could make, and lists those that do.
std::vector<Suggestion> suggest_changes(const Workload& workload, Index budget, const SizeOf& size_of,
                                        const Monitor& monitor);

} // namespace vernier
