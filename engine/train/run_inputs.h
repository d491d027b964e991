#pragma once

#include "engine/planner/resolve.h"

namespace vernier {

/// What a run relies on that is in neither its options nor its checkpoints. It is the run's inputs.json.
struct RunInputs {
    std::string data_digest;
    std::string model_digest;
    Companions companions; ///< As RunData's.
    bool has_conversations = false;
    /// It goes up with each release that reads some file otherwise.
    Index reading = present_reading;
    std::optional<RowLengths> lengths; ///< So that its plan can be made again without its data.
    std::string standard_digest;       ///< Of the teacher or the reference model, if the run measures against one.

    static constexpr Index present_reading = 2;

    static RunInputs of(const Workload& workload);
    void save(const fs::path& run) const;
    /// Empty for a run that has none.
    static std::optional<RunInputs> load(const fs::path& run);

    /// Whether a mended reading of `file`, which the run began on, explains why the workload has other rows.
    [[nodiscard]] bool is_read_otherwise(const Workload& workload, const fs::path& file) const;
    /// Those that the run goes on with. Throws an Error if the workload has other rows for any other reason.
    [[nodiscard]] RunInputs for_data_of(const Workload& workload, const fs::path& file, Monitor& monitor) const;
    /// Throws an Error if the workload has another model than the run had.
    void require_same_model(const Workload& workload) const;
    /// For the model that the run saves or exports.
    [[nodiscard]] Companions companions_to_save(ModelFiles& files, const RunOptions& run) const;
};

/// Throws an Error that names a stored weight which is not finite.
void require_finite_weights(const Model& model, Monitor& monitor);

/// The start of each stored tensor, which tells two sets of weights apart without reading them twice.
std::string sample_of_weights(const Model& model);

/// Of the model's config, and of its stored weights that the workload does not train. It binds them.
std::string model_digest(const Workload& workload);

} // namespace vernier
