#pragma once

#include "engine/models/config_reader.h"
#include "engine/nn/decoder_config.h"

namespace vernier {

/// One `model_type` of Hugging Face. Each is a file of architectures/, and a line of its registry.def.
struct Architecture {
    std::string_view name;
    std::string_view transformers_class; ///< That loads an export.
    DecoderConfig (*read)(ConfigReader&);
    /// Endings of tensors that old checkpoints store, but that are no parameters.
    std::vector<std::string_view> buffers;
    bool ties_head = false; ///< Unless the config says otherwise.
    /// Keys that look as if they changed the maths, but that transformers does not apply in this family.
    std::vector<std::string_view> inert_keys;

    // For a language model that is nested in one that also sees or hears.
    std::string_view text_type;                  ///< The `model_type` of its `text_config`, and of an export.
    std::string_view text_module;                ///< Its name as a submodule.
    std::vector<std::string_view> other_modules; ///< Their weights are not read.

    [[nodiscard]] bool is_nested() const { return !text_type.empty(); }
    /// The part of a config.json that describes the language model.
    [[nodiscard]] JsonView text_config(const JsonView& config) const;
};

/// Throws an Error that names an unknown or quantised architecture.
const Architecture& find_architecture(const JsonView& config);

} // namespace vernier
