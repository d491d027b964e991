#pragma once

#include "engine/models/demos.h"
#include "engine/train/train.h"

namespace vernier {

struct DemoResult {
    TrainResult training;
    double accuracy = 0; ///< Measured: the share of unseen questions or examples whose whole answer is right.
    Index questions = 0;
};

/// Generates the demo's files, trains on them as on any others, and tests the model that was saved. Of the options it
/// takes the device, the seed, `data` for the folder of Fashion-MNIST, and `out`, without which the run goes to a
/// temporary folder.
DemoResult run_demo(const Demo& demo, const RunOptions& options, TrainMonitor& monitor);

} // namespace vernier
