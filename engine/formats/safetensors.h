#pragma once

#include "engine/formats/stored_tensor.h"

namespace vernier {

inline constexpr const char* weights_file = "model.safetensors";
inline constexpr const char* weights_index_file = "model.safetensors.index.json";

/// Reads and checks the header: the tensors must tile the rest of the file exactly.
StoredTensors open_safetensors(const fs::path& path);

/// Opens the shards that an index names, and no others. `locate` gives a shard's path, if it exists.
StoredTensors open_shards(const fs::path& index,
                          const std::function<std::optional<fs::path>(const std::string&)>& locate);

void write_safetensors_file(const fs::path& path, std::span<const TensorToWrite> tensors);
/// Writes one weights file into `folder`, or shards and their index if the tensors exceed `shard_bytes`.
void write_safetensors(const fs::path& folder, std::span<const TensorToWrite> tensors, Index shard_bytes);

} // namespace vernier
