#pragma once

#include "kernels/cuda/math.h"
#include "kernels/cuda/vector.h"

namespace vernier::kernels::cuda {

/// Takes the vector at this place of the result through the epilogue, and stores it.
__device__ __forceinline__ void finish(const Epilogue& epilogue, Index row, Index column, Vector x) {
    const Index at = row * epilogue.result.stride + column;
    const Index count = epilogue.result.columns - column;
    if (epilogue.bias) {
        x = x + load(epilogue.bias + column, count);
    }
    if (epilogue.addend) {
        const Vector addend = load(epilogue.addend + at, count);
        x = vector_of([&](int i) { return x[i] + epilogue.beta * addend[i]; });
    }
    if (epilogue.preactivation) {
        const Vector before = load(epilogue.preactivation + at, count);
        x = vector_of([&](int i) { return x[i] * evaluate(epilogue.activation, before[i]).slope; });
    }
    store(epilogue.result.values + at, x, count);
    if (epilogue.activated || epilogue.activated.tally != nullptr) {
        store(epilogue.activated + at, vector_of([&](int i) { return evaluate(epilogue.activation, x[i]).value; }),
              count);
    }
}

} // namespace vernier::kernels::cuda
