#pragma once

#include "engine/results/rate_search.h"
#include "engine/train/prepared_run.h"

namespace vernier {

/// Races learning rates by successive halving, with the run's plans and rows on one loaded model. With no limit on the
/// `seconds`, the result depends on the options alone. Throws an Error if the run holds no rows out.
RateSearch search_rate(PreparedRun& run, std::optional<double> seconds, Monitor& monitor);

/// The same for the run that these options would start, on one rank.
RateSearch tune_rate(RunOptions options, Monitor& monitor);

} // namespace vernier
