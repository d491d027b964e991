#include "engine/memory/validator.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <vector>

namespace vernier {

std::optional<std::string> find_placement_fault(std::span<const Span> spans, std::span<const Index> offsets,
                                                Index arena_bytes, Index alignment, Index buffer_bytes) {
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
        if (spans[i].bytes > 0 && offsets[i] / buffer_bytes != (offsets[i] + spans[i].bytes - 1) / buffer_bytes) {
            return fmt::format("span {} at {} lies in two buffers of {} bytes", i, offsets[i], buffer_bytes);
        }
    }
    // Through time, with the live spans by their offsets. Those do not overlap, so a new one need clear only the one
    // that starts last before its end.
    std::vector<std::tuple<Index, bool, std::size_t>> events;
    for (std::size_t i = 0; i < spans.size(); ++i) {
        if (spans[i].bytes > 0) {
            events.insert(events.end(), {{spans[i].first_step, true, i}, {spans[i].last_step + 1, false, i}});
        }
    }
    std::ranges::sort(events);
    std::map<Index, std::size_t> live;
    for (const auto& [step, is_birth, i] : events) {
        if (!is_birth) {
            live.erase(offsets[i]);
            continue;
        }
        if (const auto above = live.lower_bound(offsets[i] + spans[i].bytes); above != live.begin()) {
            if (const std::size_t j = std::prev(above)->second; offsets[j] + spans[j].bytes > offsets[i]) {
                return fmt::format("spans {} and {} overlap at step {}", std::min(i, j), std::max(i, j), step);
            }
        }
        live.emplace(offsets[i], i);
    }
    return std::nullopt;
}

} // namespace vernier
