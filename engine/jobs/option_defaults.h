#pragma once

#include "engine/jobs/options.h"

namespace vernier {

/// Fills in the defaults that depend on other options, like AdamW's betas. Throws an Error if an option is set that the
/// others leave no use for.
JobOptions with_dependent_defaults(JobOptions options);

} // namespace vernier
