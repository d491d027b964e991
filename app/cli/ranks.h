#pragma once

#include "app/cli/commands.h"

namespace vernier::cli {

/// `vernier train` on several ranks: it starts them, or else is one of them. Only rank 0 reports.
Report train_on_ranks(const Arguments& arguments, TrainMonitor& monitor);

} // namespace vernier::cli
