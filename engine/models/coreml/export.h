#pragma once

#include "engine/models/weights.h"

namespace vernier::coreml {

struct ExportOptions {
    DType dtype = DType::F32;   ///< Of the weights and the arithmetic: fp32 or fp16.
    Index tokens = 0;           ///< Of a language model's one sequence.
    std::optional<Index> layer; ///< If set, that layer of it alone, from 0.
};

/// Writes a new .mlpackage for one sequence or example, with any adapters merged in. It appears whole or not at all.
/// Throws an Error that names an op which cannot be lowered, or a weight which the dtype cannot hold.
void export_model(const Model& model, const WeightSource& weights, const fs::path& folder,
                  const ExportOptions& options);

} // namespace vernier::coreml
