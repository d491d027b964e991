#pragma once

#include "engine/formats/block_reader.h"

namespace vernier {

/// Whether a file that starts so is compressed with gzip or zstd.
bool is_compressed(std::string_view start);
/// What such a file holds, through all of its members or frames. Throws an Error that names `path` where it is damaged
/// or cut short.
BlockReader decompressed(BlockReader file, const fs::path& path);

} // namespace vernier
