#pragma once

// Between the names in a checkpoint and those in the graph.

#include "engine/formats/safetensors.h"
#include "engine/graph/parameter_spec.h"
#include "engine/models/architecture.h"

namespace vernier {

/// Gives every tensor the name that the graph has for it, and drops those that are no parameters. Experts that
/// are stored each by itself become one tensor.
StoredTensors with_graph_names(const StoredTensors& stored, const Architecture& architecture,
                               const DecoderConfig& config);

/// What a nested model's checkpoint has around its language model, which an export puts back.
struct Nest {
    StoredTensors others;  ///< Under their own names.
    std::string base_name; ///< Of the language model's base there.

    Nest() = default;
    Nest(const StoredTensors& stored, const Architecture& architecture, const DecoderConfig& config);

    /// A parameter's name in a checkpoint.
    [[nodiscard]] std::string name_of(const ParameterSpec& spec) const;
};

/// For a name in the graph. In transformers, a nested language model is a submodule of the one that also sees or hears.
std::string transformers_name(const Architecture& architecture, std::string name);

} // namespace vernier
