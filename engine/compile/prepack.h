#pragma once

#include "engine/graph/graph.h"
#include "engine/runtime/target.h"

#include <set>

namespace vernier {

/// Stores each of these parameters as its first reader would else pack it on every run, if all its readers can take it
/// so. That takes no more memory, and changes no result.
void prepack(Graph& graph, const Target& target, const std::set<std::string>& constant);

} // namespace vernier
