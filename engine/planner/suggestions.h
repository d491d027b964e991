#pragma once

#include "engine/planner/planner.h"

namespace vernier {

/// The least memory that a planner's workload can be run in, or else any size within the budget.
using SizeOf = std::function<Index(const Planner&)>;

/// That of the plans for these purposes.
SizeOf size_of_plans(std::vector<Purpose> purposes, Index budget);

/// For a workload that does not fit: plans it again with each change that a user could make, and lists those that do.
std::vector<Suggestion> suggest_changes(const Workload& workload, Index budget, const SizeOf& size_of,
                                        const Monitor& monitor);

} // namespace vernier
