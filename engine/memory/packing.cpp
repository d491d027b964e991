#include "engine/memory/packing.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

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

struct Placed {
    Index offset;
    Span span;
};

/// The lowest offset at which `span` fits. `placed` is sorted by offset.
Index first_fit(const std::vector<Placed>& placed, const Span& span) {
    Index offset = 0;
    for (const Placed& other : placed) {
        if (other.offset >= offset + span.bytes) {
            break;
        }
        if (other.span.first_step <= span.last_step && span.first_step <= other.span.last_step) {
            offset = std::max(offset, other.offset + other.span.bytes);
        }
    }
    return offset;
}

Packing pack_in_order(const std::vector<Span>& spans, const Order& order) {
    std::vector<std::size_t> queue(spans.size());
    std::iota(queue.begin(), queue.end(), std::size_t{0});
    std::ranges::sort(queue, {}, [&](std::size_t i) { return std::pair(-order.priority(spans[i]), i); });

    Packing packing{.offsets = std::vector<Index>(spans.size()), .order = order.name};
    std::vector<Placed> placed;
    for (const std::size_t i : queue) {
        const Index offset = first_fit(placed, spans[i]);
        placed.insert(std::ranges::upper_bound(placed, offset, {}, &Placed::offset), {offset, spans[i]});
        packing.offsets[i] = offset;
        packing.bytes = std::max(packing.bytes, checked_sum(offset, spans[i].bytes));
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

Packing pack(std::span<const Span> spans, Index alignment) {
    std::vector<Span> aligned(spans.begin(), spans.end());
    for (Span& span : aligned) {
        span.bytes = round_up(span.bytes, alignment);
    }
    const Peak peak = live_peak(aligned);
    Packing best = pack_in_order(aligned, orders[0]);
    for (std::size_t i = 1; i < orders.size() && best.bytes > peak.bytes; ++i) {
        if (Packing other = pack_in_order(aligned, orders[i]); other.bytes < best.bytes) {
            best = std::move(other);
        }
    }
    best.live_peak_bytes = peak.bytes;
    best.peak_step = peak.step;
    return best;
}

} // namespace vernier
