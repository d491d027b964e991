#pragma once

// PEFT's LoRA folders: adapter_config.json, and the names in adapter_model.safetensors.

#include "engine/formats/safetensors.h"
#include "engine/models/architecture.h"

namespace vernier {

/// All but the modules, which the tensors show. Throws an Error that names a setting which Vernier cannot honour.
Lora read_peft_config(const JsonView& root);
/// Whether PEFT gives the module of this path in transformers an adapter. It passes over the tensors of any other.
bool is_peft_target(const JsonView& root, const std::string& path);
/// Whether PEFT trains and saves the whole module of this path.
bool is_peft_saved(const JsonView& root, const std::string& path);
/// The tokens whose rows it trains. Throws an Error if they differ between the embedding and the head.
std::vector<Index> peft_trainable_tokens(const JsonView& root);
/// For a decoder with adapters. `base` is the name of its model.
std::string peft_config_text(const Architecture& architecture, const DecoderConfig& config, const std::string& base);

/// The name in an adapter's file of the parameter that has this name in the graph.
std::string peft_tensor_name(const Architecture& architecture, const DecoderConfig& config,
                             const std::string& parameter);
/// The tensors of an adapter's file, named as the model's own are. Throws an Error that names one which lacks PEFT's
/// prefix.
StoredTensors without_peft_names(const StoredTensors& adapter, const JsonView& root);

} // namespace vernier
