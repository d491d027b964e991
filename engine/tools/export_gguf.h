#pragma once

#include "engine/models/gguf/export.h"
#include "engine/options/export_request.h"
#include "engine/tools/drift.h"

namespace vernier {

/// A workload's model, or its adapters, with all that llama.cpp and Ollama need beside the weights.
class GgufPackage {
public:
    /// Throws an Error if GGUF cannot describe the model. The workload must outlive it.
    GgufPackage(const Workload& workload, const Companions& companions, bool adapters_alone, const std::string& name,
                Monitor& monitor);

    [[nodiscard]] const GgufExport& file() const { return *file_; }
    /// For the file at this path, and to lie beside it.
    [[nodiscard]] std::string modelfile(const fs::path& path) const;

private:
    const Workload* workload_;
    bool adapters_alone_;
    std::string prompting_;
    std::unique_ptr<GgufExport> file_;
};

/// Throws an Error, which says what to do instead, if a weight is not finite or most of the fine-tune is gone.
void require_sound(const Drift& drift, const ExportRequest& request, bool has_adapters);

} // namespace vernier
