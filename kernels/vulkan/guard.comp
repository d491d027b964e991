#version 460

#include "tensors.glsl"

const Tensor ClipFactor = 0, Loss = 1, LossLimit = 2, Norm = 3, NormLimit = 4, Scale = 5, GradientScale = 6;

bool accepts(Tensor value, Tensor limit) {
    return is_finite(load(value, 0)) && load(value, 0) <= load(limit, 0);
}

void run() {
    const bool taken = accepts(Loss, LossLimit) && accepts(Norm, NormLimit);
    store(GradientScale, 0, taken ? load(ClipFactor, 0) / (exists(Scale) ? load(Scale, 0) : 1) : NAN);
}
