#pragma once

#include "engine/jobs/training_loop.h"
#include "engine/models/weights.h"

namespace vernier {

/// Ends a run that has stopped being finite.
class PostMortem {
public:
    PostMortem(JobOptions options, Divergence divergence, TrainMonitor& monitor)
        : options_(std::move(options)), divergence_(std::move(divergence)), monitor_(&monitor) {}

    /// Saves the last good weights, and keeps them in fp32 for the replays.
    void save(const Model& model, Executable& training, ExportOptions saving);
    /// Looks for a fix, which needs the memory that the run had. Logs the diagnosis, and returns the Error to end with.
    [[nodiscard]] Error conclude(const Plan& failed, RunFolder& folder);

private:
    void look_for_fix(const Plan& failed);

    JobOptions options_;
    Divergence divergence_;
    TrainMonitor* monitor_;
    std::string saved_; ///< What became of the weights, in words.
    std::optional<TemporaryFolder> exact_copy_;
    fs::path weights_; ///< In fp32. Empty if they could not be saved.
};

} // namespace vernier
