#pragma once

#include "engine/formats/json.h"
#include "engine/results/plan_report.h"

namespace vernier {

inline constexpr std::string_view plan_format = "vernier-plan";
inline constexpr Index plan_version = 1;

/// The sizes and costs of a plan: what `vernier plan --json` prints.
Json plan_summary(const PlanReport& report);
/// The summary, and every value, step and slot.
Json plan_in_full(const PlanReport& report);
/// The keys that a prediction, or the lack of one, adds to either.
Json plan_time(const std::optional<StepPrediction>& prediction);
/// Each tensor and product as a policy names it, with its type and the reason.
Json plan_tensors(const Plan& plan);

} // namespace vernier
