#pragma once

#include "engine/formats/named.h"
#include "engine/precision/policy.h"

#include <optional>
#include <string>
#include <vector>

namespace vernier {

struct ExportRequest {
    std::string format = "hf"; ///< Or "peft", "gguf", "gguf-adapter" or "coreml".
    std::string dtype;         ///< Empty for the first of dtypes().
    std::string checkpoint;    ///< Of a run: "last", "best" or a step. Empty for what it has saved.
    std::string to;
    // For Core ML.
    std::optional<Index> tokens;
    std::optional<Index> layer;
    // For GGUF.
    std::optional<Named<Policy>> policy; ///< In place of the dtype.
    bool forces = false;                 ///< Whether to write a merge that rounds most of the fine-tune away.

    [[nodiscard]] bool is_gguf() const { return format.starts_with("gguf"); }
    [[nodiscard]] bool is_adapter() const { return format == "peft" || format == "gguf-adapter"; }
    /// Those that the format has.
    [[nodiscard]] std::vector<std::string> dtypes() const {
        if (format == "gguf") {
            return {"fp16", "bf16", "fp32", "q8_0", "q4_k_m", "q4_0"};
        }
        return format == "coreml" ? std::vector<std::string>{"fp32", "fp16"}
                                  : std::vector<std::string>{"fp32", "bf16", "fp16"};
    }
};

} // namespace vernier
