#pragma once

#include "engine/core/block_source.h"
#include "engine/core/shape.h"
#include "engine/formats/files.h"

#include <map>
#include <memory>

namespace vernier {

/// A tensor in a file that is still open. Reading is in pieces, so a model is never in memory twice.
struct StoredTensor {
    std::shared_ptr<const File> file;
    std::string dtype_name;     ///< As the file spells it.
    std::optional<DType> dtype; ///< Unless it is one that Vernier cannot read.
    Shape shape;
    Index offset = 0; ///< From the start of the file.
    Index bytes = 0;
    /// If the file has its elements in another order or form than the model, what puts them back.
    std::function<BlockSource(BlockSource)> restore;
    /// If it is made of other tensors, those. Only elements() then reads it.
    std::vector<StoredTensor> parts;

    /// Fills `to` with the file's elements from `first` on, converted to `as`.
    void read(Index first, DType as, std::span<std::byte> to) const;
    /// Its parts, or else itself.
    [[nodiscard]] std::span<const StoredTensor> in_files() const {
        return parts.empty() ? std::span(this, 1) : std::span(parts);
    }
    /// The model's elements.
    [[nodiscard]] BlockSource elements() const;
};

using StoredTensors = std::map<std::string, StoredTensor>;

struct TensorToWrite {
    std::string name;
    TensorType type;
    std::function<void(File&)> write;     ///< Appends exactly the tensor's bytes.
    const StoredTensor* copied = nullptr; ///< If set, it has the type, which may be one that Vernier cannot read.

    [[nodiscard]] Index bytes() const { return copied != nullptr ? copied->bytes : type.bytes(); }
};

} // namespace vernier
