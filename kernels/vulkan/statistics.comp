#version 460

// Counts and maxima come out the same in any order, so atomics cost no repeatability here.

#include "tensors.glsl"

const Tensor X = 0, Largest = 1, Bins = 2;

ARGUMENTS {
    uint count, per_group;
} p;

shared uint bins[256];
shared uint largest;

void run() {
    for (uint i = thread(); i < 256; i += THREADS) {
        bins[i] = 0;
    }
    if (thread() == 0) {
        largest = 0;
    }
    barrier();
    const uint first = group() * p.per_group;
    uint mine = 0;
    for (uint i = thread(); i < min(p.per_group, p.count - first); i += THREADS) {
        const float x = load(X, first + i);
        mine = max(mine, is_finite(x) ? magnitude_bits(x) : 0);
        if (exists(Bins)) {
            atomicAdd(bins[magnitude_bits(x) >> 23], 1);
        }
    }
    atomicMax(largest, mine);
    barrier();
    if (thread() == 0) {
        atomicMax(address_of(Largest).at[0], largest);
    }
    for (uint i = thread(); i < 256 && exists(Bins); i += THREADS) {
        if (bins[i] > 0) {
            atomicAdd(address_of(Bins).at[i], bins[i]);
        }
    }
}
