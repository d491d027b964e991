#pragma once

#include "engine/formats/report/document.h"
#include "engine/tools/tuning/tune_kernels.h"

namespace vernier {

/// What tuning found, for people.
report::Section tuning_section(const TuningResult& result);
/// The same with every candidate, for `--json`.
Json tuning_summary(const TuningResult& result);

} // namespace vernier
