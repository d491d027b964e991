#pragma once

#include "engine/jobs/job.h"

namespace vernier {

/// What a run relies on that is in neither its options nor its checkpoints. It is the run's inputs.json.
struct RunInputs {
    std::string data_digest;
    std::string model_digest;
    std::map<std::string, std::string> companions; ///< As JobData's.

    void save(const fs::path& run) const;
    /// Empty for a run that has none.
    static std::optional<RunInputs> load(const fs::path& run);

    // Each throws an Error if the job has other data, or another model, than the run had.
    void require_same_data(const Job& job) const;
    void require_same_model(Job& job) const;
};

/// Of the model's config, and of its stored weights that the job does not train. It binds them.
std::string model_digest(Job& job);

} // namespace vernier
