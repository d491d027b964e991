#pragma once

#include "engine/formats/files.h"

#include <functional>

namespace vernier {

inline constexpr Index stream_block_bytes = 1 << 16;

/// The next bytes of a stream. There are none only at its end.
struct StreamBlock {
    std::string bytes;
    double share = 1; ///< Of its file, that has been read.
};

using BlockReader = std::function<StreamBlock()>;

} // namespace vernier
