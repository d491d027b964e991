#pragma once

#include "engine/precision/error_model.h"
#include "engine/precision/policy.h"

namespace vernier {

/// How narrow a part of a model is.
enum class Rung : std::uint8_t {
    Wide, ///< All fp32.
    Half, ///< 16 bits.
    Fp8,  ///< 16 bits, with fp8 products.
};

using Rungs = std::map<std::string, Rung>; ///< By part. One that is absent is Wide.

/// The family of policies that a search chooses among: each part of the model stands on one rung.
struct Ladder {
    Parts parts;
    DType half = DType::BF16;
    /// Whether masters, gradients and moments stay fp32. If not, a narrow part has them in 16 bits, with no masters.
    bool keeps_state = false;
    std::map<std::string, DType> pins;
    ops::LossScaling scaling; ///< For fp16.

    [[nodiscard]] Rungs all_on(Rung rung) const;
    /// The commonest rung is the default, and a part has a rule only if it differs from what is around it.
    [[nodiscard]] Policy policy(const Rungs& rungs) const;
};

} // namespace vernier
