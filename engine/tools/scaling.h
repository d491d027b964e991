#pragma once

#include "engine/core/monitor.h"
#include "engine/cost/link.h"
#include "engine/formats/json.h"
#include "engine/formats/report/document.h"
#include "engine/results/plan_report.h"

namespace vernier {

/// A training step on so many ranks, each with the rows that one has now. All predicted.
struct Scaling {
    Index ranks;
    double step_seconds;
    double exposed_seconds; ///< Of those, the communication that the backward pass does not hide.
    double speedup;         ///< In rows a second, over one rank.

    [[nodiscard]] double efficiency() const { return speedup / static_cast<double>(ranks); }
};

/// For 1, 2, 4 and so on to 64 ranks. `step_seconds` is what the plan takes with no communication, and is shared among
/// its steps by their nominal times. Each bucket's sum starts when it is ready and the one before it has ended.
std::vector<Scaling> predict_scaling(const PlanReport& training, double step_seconds, const Link& link);
/// With the time that predict_step() gives. Throws an Error if it gives none.
std::vector<Scaling> predict_scaling(const PlanReport& training, const Link& link, Monitor& monitor);

Json scaling_summary(const std::vector<Scaling>& points, const Link& link);
report::Section scaling_section(const std::vector<Scaling>& points, const Link& link);

} // namespace vernier
