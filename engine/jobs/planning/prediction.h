#pragma once

#include "engine/core/monitor.h"
#include "engine/cost/calibration.h"
#include "engine/jobs/planning/plan_report.h"

namespace vernier {

/// The time of a step: so many passes, and the optimizer if the plan has one. None if the calibration leaves
/// arithmetic or memory unconstrained.
///
/// An op takes its time at the roofs, times the factor by which the most similar ops of the calibration's sample steps
/// missed theirs. An op that has no such rows is taken to reach its roofs.
std::optional<double> predict_step(const Plan& plan, Index passes, const Calibration& calibration);

struct StepPrediction {
    enum class Source : std::uint8_t { Calibration, DataSheet };

    double seconds = 0;
    Source source = Source::Calibration;
};

/// From --calibration; or else from the data sheet of a --target, or the calibration that is kept for the device.
std::optional<StepPrediction> predict_step(const PlanReport& report, Monitor& monitor);

} // namespace vernier
