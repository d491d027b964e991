#include "engine/cost/roofline.h"

#include <algorithm>

namespace vernier {
namespace {

std::optional<double> value_of(const std::optional<Leg>& leg) {
    return leg ? std::optional(leg->value) : std::nullopt;
}

} // namespace

std::optional<double> Roofline::peak_flops(DType input) const {
    const auto roof = compute.find(input);
    return roof == compute.end() ? std::nullopt : value_of(roof->second.flops);
}

std::optional<double> Roofline::peak_bandwidth() const {
    return value_of(levels.back().bandwidth);
}

const MemoryLevel& Roofline::level_for(double working_set) const {
    return *std::ranges::find_if(levels, [&](const MemoryLevel& level) {
        return !level.bytes || working_set <= static_cast<double>(*level.bytes);
    });
}

} // namespace vernier
