#pragma once

#include "engine/io/report/document.h"
#include "engine/jobs/runs/run_summary.h"

namespace vernier {

report::Document run_document(const RunSummary& run);
Json run_json(const RunSummary& run);
/// A line for every step.
std::string run_csv(const RunRecord& run);

} // namespace vernier
