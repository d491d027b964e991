#pragma once

#include "engine/core/monitor.h"
#include "engine/cost/calibration.h"
#include "engine/results/plan_report.h"

namespace vernier {

/// The time of a step: its micro-batches, and the optimizer if the plan has one. None if the calibration leaves
/// arithmetic or memory unconstrained.
///
/// An op takes its time at the roofs, times the factor by which the most similar ops of the calibration's sample steps
/// missed theirs. An op that has no such rows is taken to reach its roofs.
std::optional<double> predict_step(const Plan& plan, const Load& load, const Calibration& calibration);
/// At the peaks of the device's data sheet.
double nominal_step_seconds(const Plan& plan, const Load& load);

/// The name of the calibration's rows for an op.
inline std::string sample_kernel(std::string_view op) {
    return fmt::format("op:{}", op);
}

} // namespace vernier
