#pragma once

#include "engine/models/config_reader.h"
#include "engine/models/decoder_config.h"

namespace vernier {

/// How to import one `model_type` of Hugging Face.
struct Family {
    std::string_view name;
    std::string_view architecture; ///< The transformers class that loads an export.
    DecoderConfig (*read)(ConfigReader&);
    /// Endings of tensors that old checkpoints store, but that are no parameters.
    std::vector<std::string_view> buffers;
};

/// Throws an Error that names an unknown or quantised architecture.
const Family& find_family(const JsonView& config);

} // namespace vernier
