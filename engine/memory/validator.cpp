#include "engine/memory/validator.h"

#include <fmt/core.h>

#include <algorithm>

namespace vernier {

std::optional<std::string> find_placement_fault(std::span<const Span> spans, std::span<const Index> offsets,
                                                Index arena_bytes, Index alignment) {
    if (spans.size() != offsets.size()) {
        return fmt::format("{} spans have {} offsets", spans.size(), offsets.size());
    }
    for (std::size_t i = 0; i < spans.size(); ++i) {
        if (offsets[i] % alignment != 0) {
            return fmt::format("span {} at {} is not aligned to {}", i, offsets[i], alignment);
        }
        if (offsets[i] < 0 || offsets[i] + spans[i].bytes > arena_bytes) {
            return fmt::format("span {} at {} leaves the arena of {} bytes", i, offsets[i], arena_bytes);
        }
        for (std::size_t j = 0; j < i; ++j) {
            const bool share_bytes =
                std::max(offsets[i], offsets[j]) < std::min(offsets[i] + spans[i].bytes, offsets[j] + spans[j].bytes);
            const Index step = std::max(spans[i].first_step, spans[j].first_step);
            if (share_bytes && step <= std::min(spans[i].last_step, spans[j].last_step)) {
                return fmt::format("spans {} and {} overlap at step {}", j, i, step);
            }
        }
    }
    return std::nullopt;
}

} // namespace vernier
