#pragma once

#include "engine/options/options.h"
#include "engine/results/events.h"
#include "engine/results/numerics_record.h"
#include "engine/results/train_result.h"

namespace vernier {

/// Throws an Error if `path` is a file, holds any of a run's names, or is a model's folder. It changes nothing.
void require_vacant(const fs::path& path);

/// The right to write a run. It ends with the process, however that ends.
class RunLock {
public:
    /// Makes the folder if need be. Throws an Error if another has the right.
    explicit RunLock(const fs::path& run);

private:
    File file_;
};

/// How many bytes each of a run's logs has.
struct LogSizes {
    Index events = 0;
    Index numerics = 0;
    Index tensorboard = 0;
};

/// Writes run.json, the logs and memory.json. Its owner holds the RunLock.
class RunWriter {
public:
    /// Takes the folder back to when its logs had these sizes and it had not ended.
    RunWriter(const RunOptions& options, const LogSizes& kept, Monitor& monitor);

    /// One write for each event, so a reader sees it at once.
    void log(const RunEvent& event);
    void log(const NumericsRecord& record);
    /// Makes what is logged outlast a power cut.
    LogSizes sync();
    /// Once the model is saved: the peak resident size of the process, and how the run ended.
    void record_end(Index predicted_bytes, Index measured_bytes, const TrainResult& result, Index planned_steps);

private:
    fs::path folder_;
    File events_;
    File tensorboard_;
};

} // namespace vernier
