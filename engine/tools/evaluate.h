#pragma once

#include "engine/data/row_list.h"
#include "engine/options/options.h"
#include "engine/runtime/communicator.h"
#include "engine/runtime/executable.h"
#include "engine/train/evaluation.h"

namespace vernier {

/// The loss of a model on a whole file.
Evaluation evaluate(const RunOptions& options, Monitor& monitor);

} // namespace vernier
