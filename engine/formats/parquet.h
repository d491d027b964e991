#pragma once

#include "engine/core/units.h"
#include "engine/formats/block_reader.h"

namespace vernier {

inline constexpr std::string_view parquet_magic = "PAR1\x15";
/// What Arrow's libraries keep resident once they are loaded.
inline constexpr Index parquet_library_bytes = 20 * mebibyte;

/// A Parquet file as JSONL, a line for each row. Throws an Error if the file is damaged, or the module is missing.
BlockReader parquet_as_jsonl(const fs::path& path);

} // namespace vernier
