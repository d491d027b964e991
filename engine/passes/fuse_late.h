#pragma once

#include "engine/passes/fuse.h"

namespace vernier {

/// Whether a use of an op has settings of its own.
using IsTuned = std::function<bool(const Op&, const Signature&)>;

/// The fusions that come after the types. They span modules and kinds of op, which a policy may treat differently, so
/// they apply only where it does not, and only where no tuning would be lost.
///
/// Products that add to each other become one JointMatMul, and then those that read the same rows. The registry's late
/// rules follow.
Graph fuse_late(Graph graph, const Supports& supports, const IsTuned& is_tuned);

} // namespace vernier
