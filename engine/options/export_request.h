#pragma once

#include "engine/core/index.h"

#include <optional>
#include <string>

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

} // namespace vernier
