#pragma once

// A run may start from another's saved model, which resuming that one replaces, or from a demo's files, which go with
// the window. So it takes its own names for such files, in sources/. They are hard links, and take no space of their
// own.

#include "engine/formats/files.h"
#include "engine/options/options.h"

namespace vernier {

/// For a new run in `options.out`, whose paths are absolute. Those that it takes are changed to its own.
void take_own_sources(RunOptions& options);

/// Sets each option that `recorded` has within its run's folder, to where that lies in `options.out`.
void use_own_sources(const RunOptions& recorded, RunOptions& options);

} // namespace vernier
