#pragma once

#include "engine/backends/cpu/recipe.h"

namespace vernier::cpu {

/// The device as one node's recipe sees it. The settings are among the node's choices().
Machine machine_for_node(const Machine& device, const Signature& types, const Settings& settings);

/// Each value that a knob of this node can have, with no prediction. It does not depend on the threads, so a tuned run
/// can be resumed with other ones.
std::vector<Alternative> choices(const Op& op, const Signature& types, const Machine& device);

} // namespace vernier::cpu
