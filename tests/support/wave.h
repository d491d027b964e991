#pragma once

#include "engine/core/index.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace vernier::testing {

/// Values that are the same in every run, and whose sums round.
inline std::vector<float> wave(Index count, float step) {
    std::vector<float> values(count);
    std::ranges::generate(values, [step, x = 0.0F]() mutable { return std::sin(x += step); });
    return values;
}

} // namespace vernier::testing
