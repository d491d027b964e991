#pragma once

#include "engine/core/index.h"

namespace vernier {

/// What a job reads before it has any arenas.
struct InputSizes {
    Index tokenizer_file = 0; ///< 0 unless it tokenized.
    Index vocabulary = 0;     ///< Likewise.
    Index in_flight = 0;      ///< The text that is being tokenized at one time.
    Index dataset = 0;        ///< The tokens that are then held in memory.
    bool is_mapped = false;   ///< Others are in a mapped file.
    Index rows = 0;
    Index step_tokens = 0; ///< In the rows of one step.
    Index arrays = 0;      ///< A network's data, which is all resident once it has been checked.
    Index libraries = 0;   ///< Those that were loaded to read it.
};

} // namespace vernier
