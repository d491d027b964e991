#pragma once

#include "engine/models/export.h"
#include "engine/train/training_loop.h"

namespace vernier {

/// Ends a run that has stopped being finite.
class PostMortem {
public:
    PostMortem(RunOptions options, Divergence divergence, TrainMonitor& monitor)
        : options_(std::move(options)), divergence_(std::move(divergence)), monitor_(&monitor) {}

    /// Saves the weights, if they are finite, and keeps them in fp32 for the replays.
    void save(const Model& model, const WeightSource& weights, const fs::path& folder, ExportOptions saving);
    /// Looks for a fix, which needs the memory that the run had. Logs the diagnosis, and returns the Error to end with.
    [[nodiscard]] Error conclude(const PlanReport& failed, RunWriter& writer);

private:
    void replay_from(const fs::path& folder);
    void look_for_fix(const PlanReport& failed);
    [[nodiscard]] std::string what_was_saved() const;

    RunOptions options_;
    Divergence divergence_;
    TrainMonitor* monitor_;
    fs::path folder_;
    std::string not_saved_; ///< Why not.
    bool weights_are_at_fault_ = false;
    std::optional<TemporaryFolder> exact_copy_;
    std::optional<RunOptions> replay_; ///< For a model that has the weights in full, if there is one.
};

} // namespace vernier
