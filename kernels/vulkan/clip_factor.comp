#version 460

#include "tensors.glsl"

#include "reduce.glsl"

const Tensor Addresses = 0, Norm = 1, Factor = 2;

ARGUMENTS {
    uint count;
    float max_norm;
} p;

void run() {
    float sum = 0;
    for (uint i = thread(); i < p.count; i += THREADS) {
        sum += uintBitsToFloat(Words(TwoWords(address_of(Addresses)).at[i]).at[0]);
    }
    const float total = across_group(Sum, sum);
    if (thread() == 0) {
        // A root may be taken as x / sqrt(x), which is NaN for infinity.
        const float norm = is_finite(total) ? sqrt(total) : total;
        const float ratio = p.max_norm / (norm + 1e-6);
        store(Norm, 0, norm);
        store(Factor, 0, p.max_norm == 0 || ratio > 1 ? 1 : ratio);
    }
}
