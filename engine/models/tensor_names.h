#pragma once

// Between the names in a checkpoint and those in the graph.

#include "engine/formats/safetensors.h"
#include "engine/models/architecture.h"

namespace vernier {

/// Gives every tensor the name that the graph has for it, and drops those that are no parameters.
StoredTensors with_graph_names(const StoredTensors& stored, const Architecture& architecture,
                               const DecoderConfig& config);

/// For a name in the graph. In transformers, a nested language model is a submodule of the one that also sees or hears.
std::string transformers_name(const Architecture& architecture, std::string name);

} // namespace vernier
