#pragma once

#include "engine/graph/purpose.h"
#include "engine/planner/option_defaults.h"
#include "engine/planner/resolve.h"
#include "engine/results/outlook.h"

namespace vernier {

// What `vernier plan` does. None of it downloads weights or needs a device.

/// The plan that `train`, `eval` or `generate` would run. A --budget stands even if less is available, because the plan
/// may be for another machine. Throws an Error if nothing fits it.
PlanReport plan_job(const RunOptions& options, Purpose purpose, Monitor& monitor);
/// The same, whether or not anything fits. `lengths` stand in for data that the options no longer name.
PlanReport plan_regardless(const RunOptions& options, Purpose purpose, Monitor& monitor,
                           const std::optional<RowLengths>& lengths = {});
/// With how long the run would take: by the device's calibration, or else by its data sheet or a typical CPU's. It has
/// no suggestions, which take a plan each.
Outlook foresee_run(const RunOptions& options, Monitor& monitor);
/// The suggestions for options that do not fit, each planned for the budget. The fastest comes first.
std::vector<WayToFit> ways_to_fit(const RunOptions& options, Purpose purpose, const Monitor& monitor);
/// A training plan as it would be if no ops were fused, to be looked at.
PlanPtr plan_unfused(const PlanReport& fused, Monitor& monitor);

/// For "train", "eval" or "infer".
Purpose purpose_of_mode(std::string_view mode);

enum class Extent : std::uint8_t { Batch, Length };

struct Largest {
    Index with_savings = 0;
    Index without_savings = 0; ///< 0 if none fits so.
    PlanReport report;         ///< For the first of those.
};

/// The most rows in one micro-batch, or the longest rows, that fit. Throws an Error if not even the least do.
Largest find_largest(const RunOptions& options, Purpose purpose, Extent extent, Monitor& monitor);

/// What `--policy auto` would make of a plan in fp32.
struct FasterPolicy {
    FastestPreset preset;
    Index needed_bytes = 0;
    std::optional<StepPrediction> prediction;
};

/// None if the plan is not in fp32, or that is the fastest, or the other would not fit.
std::optional<FasterPolicy> faster_policy(const PlanReport& report, Purpose purpose, Monitor& monitor);
/// For a caller that needs the policy itself before any model is open: with the preset that `auto` stands for.
RunOptions with_settled_policy(RunOptions options);

/// From --calibration; or else from the data sheet of a --target, or the calibration that is kept for the device.
std::optional<StepPrediction> predict_step(const PlanReport& report, Monitor& monitor);

} // namespace vernier
