#pragma once

#include "engine/memory/span.h"

#include <span>
#include <string_view>
#include <vector>

namespace vernier {

struct Packing {
    std::vector<Index> offsets; ///< One a span.
    Index bytes = 0;
    Index live_peak_bytes = 0; ///< The most that is live at one step, each span aligned. No packing can be smaller.
    Index peak_step = 0;
    std::string_view order; ///< The greedy order that won.
};

/// Gives each span an aligned offset, such that spans that are live together do not overlap. The optimum is NP-hard,
/// so this keeps the best of a few greedy orders. Spans that all live together are laid end to end, as given.
/// None crosses a multiple of `buffer_bytes`, which each must fit in.
Packing pack(std::span<const Span> spans, Index alignment, Index buffer_bytes = one_buffer);

} // namespace vernier
