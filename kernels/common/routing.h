#pragma once

// One token's part of the ops Route and RouteBackward, which engine/ops/experts.h defines.

#include "kernels/common/portable.h"
#include "kernels/common/types.h"

#include <cmath>

namespace vernier::kernels {

struct Router {
    Index experts, slots;
    bool by_sigmoid, normalizes;
    float epsilon, scale;

    /// Replaces logits with scores.
    VERNIER_PORTABLE void score(float* values) const {
        float peak = values[0];
        for (Index i = 1; i < experts; ++i) {
            peak = fmaxf(peak, values[i]);
        }
        float total = 0;
        for (Index i = 0; i < experts; ++i) {
            total += values[i] = by_sigmoid ? 1 / (1 + expf(-values[i])) : expf(values[i] - peak);
        }
        for (Index i = 0; i < experts && !by_sigmoid; ++i) {
            values[i] /= total;
        }
    }

    /// `chosen` comes with the bias, or zeros, and leaves with ones for the chosen. Scores that are NaN still give ids.
    VERNIER_PORTABLE void choose(const float* scores, float* chosen, std::int32_t* ids, float* weights) const {
        for (Index slot = 0; slot < slots; ++slot) {
            Index best = 0;
            for (Index i = 1; i < experts; ++i) {
                best = scores[i] + chosen[i] > scores[best] + chosen[best] ? i : best;
            }
            ids[slot] = static_cast<std::int32_t>(best);
            chosen[best] = -INFINITY;
        }
        for (Index i = 0; i < experts; ++i) {
            chosen[i] = chosen[i] == -INFINITY ? 1 : 0;
        }
        const float factor = scale / divisor(scores, ids);
        for (Index slot = 0; slot < slots; ++slot) {
            weights[slot] = factor * scores[ids[slot]];
        }
    }

    /// `gradient` comes with that of the scores, or zeros, and leaves with that of the logits.
    VERNIER_PORTABLE void pull_back(const float* scores, const std::int32_t* ids, const float* d_weights,
                                    float* gradient) const {
        const float total = divisor(scores, ids);
        float mean = 0;
        for (Index slot = 0; slot < slots && normalizes; ++slot) {
            mean += d_weights[slot] * scores[ids[slot]] / total;
        }
        for (Index slot = 0; slot < slots; ++slot) {
            gradient[ids[slot]] += scale * (d_weights[slot] - mean) / total;
        }
        float expected = 0;
        for (Index i = 0; i < experts; ++i) {
            expected += gradient[i] * scores[i];
        }
        for (Index i = 0; i < experts; ++i) {
            gradient[i] = scores[i] * (by_sigmoid ? gradient[i] * (1 - scores[i]) : gradient[i] - expected);
        }
    }

    [[nodiscard]] VERNIER_PORTABLE float divisor(const float* scores, const std::int32_t* ids) const {
        float total = epsilon;
        for (Index slot = 0; slot < slots; ++slot) {
            total += scores[ids[slot]];
        }
        return normalizes ? total : 1;
    }
};

} // namespace vernier::kernels
