#pragma once

#include "engine/core/shape.h"
#include "engine/formats/files.h"

#include <map>
#include <memory>

namespace vernier {

/// Numbers as a file holds them, in memory or mapped.
struct StoredArray {
    std::string source;  ///< For messages: its file, and its name there if it has one.
    std::string element; ///< As safetensors spells it: "F32", "U8".
    Shape shape;
    std::span<const std::byte> bytes;
    std::shared_ptr<const void> owner; ///< Of the bytes.
    bool is_big_endian = false;

    [[nodiscard]] bool holds_floats() const { return element.starts_with('F') || element == "BF16"; }

    /// Fills `to` with the elements from `first` on. An integer must be known to fit.
    void read(Index first, std::span<double> to) const;
    void read(Index first, std::span<float> to) const;
    void read(Index first, std::span<std::int32_t> to) const;
};

using StoredArrays = std::map<std::string, StoredArray>;

/// Reads a .npy file or an IDX file, gzipped or not. It tells them apart by their content.
StoredArray read_array(const fs::path& path);
/// Reads a safetensors file.
StoredArrays read_arrays(const fs::path& path);

} // namespace vernier
