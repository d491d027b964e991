#pragma once

#include "engine/options/export_request.h"
#include "engine/results/outlook.h"
#include "engine/tools/drift.h"

namespace vernier {

struct ExportResult {
    fs::path path;
    std::vector<std::string> files; ///< In it, or beside it.
    Drift drift;                    ///< Not measured for Core ML, which cannot run here.
    std::optional<Index> step;      ///< Of the checkpoint.
};

/// Writes the options' model, adapter or run to a new folder or GGUF file, which appears only once it has loaded again.
ExportResult export_job(const RunOptions& options, ExportRequest request, Monitor& monitor);
/// Reads no weights. The request has a dtype, or for GGUF a policy.
ExportOutlook foresee_export(const std::string& model, const ExportRequest& request, Monitor& monitor);

} // namespace vernier
