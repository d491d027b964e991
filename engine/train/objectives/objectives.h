#pragma once

#include "engine/planner/objective.h"

namespace vernier {

/// A MakeObjective. A graph file holds its own loss, and a language model's default is the registry's first.
std::unique_ptr<Objective> make_objective(const std::string& name, const Model& model);

} // namespace vernier
