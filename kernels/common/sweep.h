#pragma once

#include "kernels/common/types.h"

namespace vernier::kernels {

/// STREAM's kernels: c = a, or a + b. If it `scales`, the last term is multiplied by `factor`.
struct Sweep {
    const float* a;
    const float* b; ///< May be null.
    float* c;
    Index count; ///< A multiple of 64.
    Index passes;
    bool scales;
    float factor;
};

} // namespace vernier::kernels
