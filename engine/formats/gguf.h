#pragma once

// GGUF, the file of llama.cpp and Ollama: typed metadata, which is JSON here, and then tensors.

#include "engine/formats/json.h"
#include "engine/formats/stored_tensor.h"

namespace vernier {

/// By its ending, or else by its first bytes, since Ollama's files have none.
bool is_gguf(const fs::path& path);

/// The names of all parts of a split file, from that of any. A whole file is its only part.
std::vector<std::string> gguf_parts(const std::string& name);

struct GgufFile {
    fs::path path;
    /// In place of each of the tokenizer's lists, it has its length.
    JsonDocument metadata;
    StoredTensors tensors; ///< With the outermost axis first.
};

/// Reads and checks the header of each part. Throws an Error that names a tensor of a type that Vernier lacks.
GgufFile open_gguf(const fs::path& path);
/// With the tokenizer's lists.
JsonDocument whole_metadata(const GgufFile& file);

/// A whole number is written as a uint32, or in a list as an int32, and any other as a float32.
void write_gguf(const fs::path& path, const Json& metadata, std::span<const TensorToWrite> tensors);
/// What that would write.
Index gguf_bytes(const Json& metadata, std::span<const TensorToWrite> tensors);

} // namespace vernier
