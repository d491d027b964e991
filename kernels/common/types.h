#pragma once

#include <cstdint>

namespace vernier::kernels {

using Index = std::int64_t;

enum class Activation : std::uint8_t { Relu, Silu, GeluTanh, GeluErf };

/// What a dropout site needs to regenerate its mask. Element (row, column) is kept when its random word is at least
/// `threshold`. The words are those that engine/core/random.h defines.
struct DropoutMask {
    std::uint64_t key = 0;
    std::uint32_t threshold = 0; ///< 0 keeps everything.
    float scale = 1;             ///< Applied to what is kept.
};

/// One AdamW step's scalars, with the bias corrections already folded in.
struct AdamWStep {
    float gradient_scale;
    float decay; ///< 1 - lr * weight_decay
    float one_minus_beta1;
    float beta2;
    float one_minus_beta2;
    float step_size;          ///< lr / (1 - beta1^t)
    float inverse_correction; ///< 1 / sqrt(1 - beta2^t)
    float epsilon;
};

struct SgdStep {
    float gradient_scale;
    float learning_rate;
    float weight_decay;
    float momentum;
    bool nesterov;
};

} // namespace vernier::kernels
