#pragma once

#include "engine/formats/report/document.h"
#include "engine/results/run_summary.h"

namespace vernier {

/// Without the system message, the template's variables or a home folder, since reports are passed on.
RunSummary fit_to_share(RunSummary run);

report::Document run_document(const RunSummary& run);
Json run_json(const RunSummary& run);
/// A line for every step.
std::string run_csv(const RunRecord& run);

} // namespace vernier
