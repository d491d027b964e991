#include "engine/memory/packing.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <numeric>
#include <utility>

namespace vernier {
namespace {

struct Order {
    std::string_view name;
    double (*priority)(const Span&); ///< The highest is placed first.
};

double duration(const Span& span) {
    return static_cast<double>(span.last_step - span.first_step + 1);
}

constexpr std::array<Order, 5> orders{{
    {"as declared", [](const Span&) { return 0.0; }},
    // Saved activations die in the reverse order of their birth, so this one stacks them without gaps.
    {"longest life first", duration},
    {"largest first", [](const Span& span) { return static_cast<double>(span.bytes); }},
    {"largest area first", [](const Span& span) { return static_cast<double>(span.bytes) * duration(span); }},
    {"latest death first", [](const Span& span) { return static_cast<double>(span.last_step); }},
}};

/// The lowest offset from `offset` on at which the bytes lie in one buffer.
Index within_a_buffer(Index offset, Index bytes, Index buffer_bytes) {
    return bytes > buffer_bytes - offset % buffer_bytes ? round_up(offset, buffer_bytes) : offset;
}

/// Taken bytes, as ranges from start to end. Ranges that touch are one, so a stack of tensors is passed in one move.
class Ranges {
public:
    void add(Index start, Index end) {
        auto next = ends_.upper_bound(start);
        if (next != ends_.begin() && std::prev(next)->second >= start) {
            start = (--next)->first;
        }
        for (; next != ends_.end() && next->first <= end; next = ends_.erase(next)) {
            end = std::max(end, next->second);
        }
        ends_.emplace_hint(next, start, end);
    }

    /// The lowest offset from `offset` on with this many free bytes.
    [[nodiscard]] Index first_gap(Index offset, Index bytes) const {
        auto next = ends_.upper_bound(offset);
        offset = next == ends_.begin() ? offset : std::max(offset, std::prev(next)->second);
        for (; next != ends_.end() && next->first < offset + bytes; ++next) {
            offset = next->second;
        }
        return offset;
    }

private:
    std::map<Index, Index> ends_;
};

/// What is taken at each step, in a segment tree over the steps.
class Occupancy {
public:
    explicit Occupancy(Index steps)
        : leaves_(static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(steps)))), nodes_(2 * leaves_) {}

    /// At the lowest offset at which it fits, which it returns.
    Index place(const Span& span, Index buffer_bytes) {
        obstacles_.clear();
        visit(span, 1, 0, leaves_, [&](Node& node, bool is_covered) {
            obstacles_.push_back(is_covered ? &node.at_any_step : &node.at_every_step);
        });
        Index offset = 0;
        for (Index before = -1; std::exchange(before, offset) != offset;) {
            for (const Ranges* ranges : obstacles_) {
                offset = ranges->first_gap(offset, span.bytes);
            }
            offset = within_a_buffer(offset, span.bytes, buffer_bytes);
        }
        visit(span, 1, 0, leaves_, [&](Node& node, bool is_covered) {
            node.at_any_step.add(offset, offset + span.bytes);
            if (is_covered) {
                node.at_every_step.add(offset, offset + span.bytes);
            }
        });
        return offset;
    }

private:
    /// Without what the nodes above it hold at every step.
    struct Node {
        Ranges at_every_step;
        Ranges at_any_step;
    };

    /// Each node that the span's life meets, down to those that it covers.
    template <class Visit>
    void visit(const Span& span, Index node, Index first, Index end, const Visit& each) {
        if (span.last_step < first || span.first_step >= end) {
            return;
        }
        const bool is_covered = span.first_step <= first && span.last_step >= end - 1;
        each(nodes_[node], is_covered);
        if (!is_covered) {
            visit(span, 2 * node, first, (first + end) / 2, each);
            visit(span, 2 * node + 1, (first + end) / 2, end, each);
        }
    }

    Index leaves_;
    std::vector<Node> nodes_;
    std::vector<const Ranges*> obstacles_;
};

Packing pack_in_order(const std::vector<Span>& spans, const Order& order, Index buffer_bytes) {
    std::vector<std::size_t> queue(spans.size());
    std::iota(queue.begin(), queue.end(), std::size_t{0});
    std::ranges::sort(queue, {}, [&](std::size_t i) { return std::pair(-order.priority(spans[i]), i); });

    Packing packing{.offsets = std::vector<Index>(spans.size()), .order = order.name};
    Occupancy occupancy(spans.empty() ? 1 : std::ranges::max(spans, {}, &Span::last_step).last_step + 1);
    for (const std::size_t i : queue) {
        const Index offset = occupancy.place(spans[i], buffer_bytes);
        packing.offsets[i] = offset;
        packing.bytes = std::max(packing.bytes, checked_sum(offset, spans[i].bytes));
    }
    return packing;
}

Packing end_to_end(const std::vector<Span>& spans, Index buffer_bytes) {
    Packing packing{.order = orders[0].name};
    for (const Span& span : spans) {
        packing.bytes =
            packing.offsets.emplace_back(within_a_buffer(packing.bytes, span.bytes, buffer_bytes)) + span.bytes;
    }
    return packing;
}

struct Peak {
    Index bytes = 0;
    Index step = 0;
};

Peak live_peak(const std::vector<Span>& spans) {
    std::map<Index, Index> change_at;
    Index total = 0;
    for (const Span& span : spans) {
        total = checked_sum(total, span.bytes); // so that no partial sum can overflow
        change_at[span.first_step] += span.bytes;
        change_at[span.last_step + 1] -= span.bytes;
    }
    Peak peak;
    Index live = 0;
    for (const auto& [step, change] : change_at) {
        live += change;
        if (live > peak.bytes) {
            peak = {live, step};
        }
    }
    return peak;
}

} // namespace

Packing pack(std::span<const Span> spans, Index alignment, Index buffer_bytes) {
    std::vector<Span> aligned(spans.begin(), spans.end());
    for (Span& span : aligned) {
        span.bytes = round_up(span.bytes, alignment);
    }
    const Peak peak = live_peak(aligned);
    Packing best = end_to_end(aligned, buffer_bytes);
    // Plans that share an arena count on the order given, even where the ends of buffers leave gaps in it.
    const bool all_live_together = std::ranges::all_of(aligned, [&](const Span& span) {
        return span.bytes == 0 || (span.first_step <= peak.step && peak.step <= span.last_step);
    });
    for (std::size_t i = 0; i < orders.size() && best.bytes > peak.bytes && !all_live_together; ++i) {
        if (Packing other = pack_in_order(aligned, orders[i], buffer_bytes); other.bytes < best.bytes) {
            best = std::move(other);
        }
    }
    best.live_peak_bytes = peak.bytes;
    best.peak_step = peak.step;
    return best;
}

} // namespace vernier
