#pragma once

#include "engine/models/weights.h"

namespace vernier {

enum class ExportFormat : std::uint8_t {
    Transformers, ///< The whole model, with any adapters merged into it.
    Peft,         ///< The adapters alone.
};

struct ExportOptions {
    ExportFormat format = ExportFormat::Transformers;
    DType dtype = DType::F32;
    Index shard_bytes = 0;
    Companions companions;
    /// If the weights overflow the dtype, whether to write fp32 with a warning. A run would otherwise lose them.
    bool may_widen = true;
    /// Sees the finished folder under a temporary name, and may throw to keep it from appearing.
    std::function<void(const fs::path&)> check;
    /// Whether the folder may hold an earlier saving, whose weights go once the new ones are whole. All else stays.
    bool may_replace = false;
    std::string base; ///< What an adapter names as its base, in place of the model's own name.
};

/// Writes a folder that transformers or PEFT loads. It appears whole or not at all. Throws an Error if a weight is
/// not finite.
void export_model(const Model& model, const WeightSource& weights, const fs::path& folder, const ExportOptions& options,
                  Monitor& monitor);

} // namespace vernier
