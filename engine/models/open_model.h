#pragma once

#include "engine/models/language_model.h"
#include "engine/models/network_model.h"

namespace vernier {

/// Downloads no weights, unless they are in a GGUF file. The names are as ModelFiles takes them.
std::unique_ptr<Model> open_model(const std::string& name, Monitor& monitor, const std::string& adapter = "");

} // namespace vernier
