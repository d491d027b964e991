#pragma once

#include "engine/results/train_result.h"
#include "engine/runtime/communicator.h"
#include "engine/train/train_monitor.h"

namespace vernier {

/// Fine-tunes, writing the run's folder as it goes. Nothing is written until the options, the data and the weights
/// have all been accepted. If the run stops being finite, it saves the last good weights, logs a diagnosis, and throws
/// an Error that repeats it.
TrainResult train(const RunOptions& options, TrainMonitor& monitor);

/// Goes on with the run in `options.out` from its last sound checkpoint, or else from its start. With the options of
/// options_to_resume(), it ends with the very weights that an unbroken run would have.
TrainResult resume(const RunOptions& options, TrainMonitor& monitor);

// The same, on each rank of a group that has as many as the options say. Only rank 0 writes, and only its result is
// whole. After any Error but a SharedError, the other ranks may wait for this one for ever.
TrainResult train_on(Communicator& group, const RunOptions& options, TrainMonitor& monitor);
TrainResult resume_on(Communicator& group, const RunOptions& options, TrainMonitor& monitor);

} // namespace vernier
