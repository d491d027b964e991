#pragma once

#include "engine/results/run_writer.h"
#include "engine/results/train_result.h"

namespace vernier {

/// What the host remembers of a run. The order of rows, dropout and rounding follow from the seed and the step.
struct RunState {
    TrainResult result;
    Index overflows_on_floor = 0; ///< In a row.
    // What outliers are judged against, oldest first.
    std::vector<double> recent_losses;
    std::vector<double> recent_norms;
};

struct Checkpoint {
    fs::path folder;
    RunState state;
    LogSizes logs;

    [[nodiscard]] Index step() const { return state.result.steps; }
    [[nodiscard]] fs::path tensors() const;
    /// Throws an Error that names a file which differs from its checksum.
    void verify() const;
};

/// The one with the lowest validation loss, if any has one.
std::optional<Checkpoint> best_of(const std::vector<Checkpoint>& all);

/// The checkpoints of one run.
class Checkpoints {
public:
    explicit Checkpoints(const fs::path& run);

    /// Whether the run has any, even damaged ones.
    [[nodiscard]] bool exist() const;
    /// Those whose description can be read, by step. Their checksums are not checked.
    [[nodiscard]] std::vector<Checkpoint> list() const;
    /// For "last", "best" or a step. Throws an Error that lists the steps if there is no such checkpoint.
    [[nodiscard]] Checkpoint named(const std::string& name) const;

    // These need the RunLock.

    /// It appears whole or not at all. Then all others go but the last `keep`, the best, and any that the
    /// user has put a file in.
    void write(const RunState& state, const LogSizes& logs, const std::function<void(const fs::path&)>& save_tensors,
               Index keep) const;
    /// The last one that is sound. Each later one is set aside, with a warning.
    [[nodiscard]] std::optional<Checkpoint> last_sound(Monitor& monitor) const;

private:
    [[nodiscard]] std::map<Index, fs::path> folders() const;

    fs::path folder_;
};

} // namespace vernier
