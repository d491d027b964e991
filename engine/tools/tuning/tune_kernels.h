#pragma once

#include "engine/formats/tuning_file.h"
#include "engine/results/plan_report.h"
#include "engine/tools/tuning/kernel_search.h"

namespace vernier {

/// The steps of a plan that have one form, and so one kernel.
struct TunedForm {
    std::string form;
    std::string name; ///< Of the first of them: "transformer.h.*.mlp.c_fc:fused_matmul, forward".
    Index step = 0;   ///< That one.
    Signature types;  ///< At the size that it is timed at.
    Index launches = 0;
    double share = 0;                       ///< Of the step's time, predicted.
    std::optional<SearchedKernel> searched; ///< None if the time or the memory ran out.
};

/// Whole steps with a tuning and without, in turns if both fit in memory at once.
struct StepTrial {
    Tuning tuning;
    Timing baseline;
    Timing tuned;
    Index needed_bytes = 0; ///< Predicted.

    [[nodiscard]] double time_ratio() const { return tuned.median / baseline.median; }
};

/// Plain values, safe to hand to another thread.
struct TuningResult {
    PlanReport report; ///< Of the plan that is not tuned.
    bool tries_providers = true;
    std::vector<TunedForm> forms;
    std::vector<StepTrial> trials;
    StepTrial winner;           ///< One of those, or with no gain an empty tuning whose two timings are the same.
    fs::path path;              ///< --out, or else where it is kept. Empty if it is not.
    Index calibration_rows = 0; ///< That were appended.
    double seconds = 0;

    [[nodiscard]] bool has_gain() const { return winner.tuning != Tuning{}; }
    [[nodiscard]] bool was_cut_short() const;
};

/// Looks for a faster way to take the step that `train` would, within about --time, and keeps the answer for later jobs
/// of the same shape on this device. It is also written to --out, if there is one. A stop keeps nothing.
TuningResult tune_kernels(RunOptions options, Monitor& monitor);

} // namespace vernier
