#pragma once

#include "engine/core/shape.h"
#include "engine/formats/files.h"

#include <functional>
#include <map>
#include <memory>
#include <optional>

namespace vernier {

/// A tensor in a file that is still open. Reading is in pieces, so a model is never in memory twice.
struct StoredTensor {
    std::shared_ptr<const File> file;
    std::string dtype_name;     ///< As the file spells it.
    std::optional<DType> dtype; ///< Unless it is one that Vernier cannot read.
    Shape shape;
    Index offset = 0; ///< From the start of the file.
    Index bytes = 0;

    /// Fills `to` with the elements from `first` on, converted to `as`.
    void read(Index first, DType as, std::span<std::byte> to) const;
};

using StoredTensors = std::map<std::string, StoredTensor>;

inline constexpr const char* weights_file = "model.safetensors";
inline constexpr const char* weights_index_file = "model.safetensors.index.json";

/// Reads and checks the header: the tensors must tile the rest of the file exactly.
StoredTensors open_safetensors(const fs::path& path);

/// Opens the shards that an index names, and no others. `locate` gives a shard's path, if it exists.
StoredTensors open_shards(const fs::path& index,
                          const std::function<std::optional<fs::path>(const std::string&)>& locate);

struct TensorToWrite {
    std::string name;
    TensorType type;
    std::function<void(File&)> write; ///< Appends exactly the tensor's bytes.
};

void write_safetensors_file(const fs::path& path, std::span<const TensorToWrite> tensors);
/// Writes one weights file into `folder`, or shards and their index if the tensors exceed `shard_bytes`.
void write_safetensors(const fs::path& folder, std::span<const TensorToWrite> tensors, Index shard_bytes);

} // namespace vernier
