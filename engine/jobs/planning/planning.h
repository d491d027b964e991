#pragma once

// What `vernier plan` does. None of it downloads weights or needs a device.

#include "engine/jobs/job.h"

namespace vernier {

/// The plan that `train`, `eval` or `generate` would run. It downloads no weights, and needs no device. A
/// --budget stands even if less is available, because the plan may be for another machine. Throws an Error if nothing
/// fits it.
PlanReport plan_job(const JobOptions& options, Purpose purpose, Monitor& monitor);
/// As plan_job(), whether or not anything fits.
PlanReport plan_regardless(const JobOptions& options, Purpose purpose, Monitor& monitor);

/// For "train", "eval" or "infer".
Purpose purpose_of_mode(std::string_view mode);

enum class Extent : std::uint8_t { Batch, Length };

struct Largest {
    Index with_savings = 0;
    Index without_savings = 0; ///< 0 if none fits so.
    PlanReport report;         ///< For the first of those.
};

/// The most rows in one pass, or the longest rows, that fit. Throws an Error if not even the least do.
Largest find_largest(const JobOptions& options, Purpose purpose, Extent extent, Monitor& monitor);

} // namespace vernier
