#pragma once

#include "engine/jobs/option_table.h"

namespace vernier {

/// With the default for each option outside the groups.
JobOptions only(const JobOptions& options, const OptionGroups& groups);
/// For a job that makes a run's plan again, and reads nothing.
JobOptions without_data(JobOptions options);

} // namespace vernier
