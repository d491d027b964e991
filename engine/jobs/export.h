#pragma once

#include "engine/jobs/drift.h"

namespace vernier {

struct ExportRequest {
    std::string format = "hf"; ///< Or "peft" or "coreml".
    std::string dtype = "fp32";
    std::string checkpoint; ///< Of a run: "last", "best" or a step. Empty for what it has saved.
    std::string to;
    // For Core ML.
    std::optional<Index> tokens;
    std::optional<Index> layer;
};

struct ExportResult {
    fs::path path;
    std::vector<std::string> files;
    Drift drift;               ///< Not measured for Core ML, which cannot run here.
    std::optional<Index> step; ///< Of the checkpoint.
};

/// Writes the options' model, adapter or run to a new folder, which appears only once it has loaded again.
ExportResult export_job(const JobOptions& options, const ExportRequest& request, Monitor& monitor);

} // namespace vernier
