#pragma once

// Reading, writing and multiplying an element at a time, for kernels whose rows lie wherever the data puts them.

#include "kernels/common/blocks.h"
#include "kernels/cuda/vector.h"

namespace vernier::kernels::cuda {

struct OneLane {
    __device__ static int bytes(const std::uint8_t* from) { return *from; }
    __device__ static int signed_bytes(const std::uint8_t* from) { return static_cast<std::int8_t>(*from); }
    __device__ static int fifth_bits(const std::uint8_t* from, Index i) { return (from[i / 8] >> (i % 8) & 1) << 4; }
    __device__ static float half(const std::uint8_t* from) { return from_fp16(from[0] | from[1] << 8U); }
    __device__ static float on_grid(int level, int centre, float scale, float offset, bool /*few*/) {
        return scale * static_cast<float>(level - centre) + offset;
    }
};

__device__ inline float element(const Address& from, Index at) {
    return load(from + at, 1)[0];
}

__device__ inline void set_element(const Address& to, Index at, float value) {
    store(to + at, vector_of([=](int /*i*/) { return value; }), 1);
}

constexpr int product_tile = 32;
constexpr Index product_tile_bytes = Index{2} * product_tile * (product_tile + 1) * sizeof(float);

/// A whole block calls `result(i, j, sum of a(i, p) b(p, j))` for the tile of an m x n product that starts here.
template <class A, class B, class Result>
__device__ __forceinline__ void multiply_tile(Index m, Index n, Index k, Index row, Index column, A a, B b,
                                              Result result) {
    constexpr int stride = product_tile + 1;
    constexpr int each = product_tile / block_warps;
    float* left = shared_memory<float>();
    float* right = left + Index{product_tile} * stride;
    float sums[each]{};
    for (Index depth = 0; depth < k; depth += product_tile) {
#pragma unroll 1
        for (int i = warp(); i < product_tile; i += block_warps) {
            left[i * stride + lane()] = row + i < m && depth + lane() < k ? a(row + i, depth + lane()) : 0.0F;
            right[lane() * stride + i] = column + i < n && depth + lane() < k ? b(depth + lane(), column + i) : 0.0F;
        }
        __syncthreads();
#pragma unroll 4
        for (int p = 0; p < product_tile; ++p) {
            unrolled<each>(
                [&](int i) { sums[i] += left[(warp() * each + i) * stride + p] * right[p * stride + lane()]; });
        }
        __syncthreads();
    }
    unrolled<each>([&](int i) {
        if (const Index own = row + Index{warp()} * each + i; own < m && column + lane() < n) {
            result(own, column + lane(), sums[i]);
        }
    });
}

} // namespace vernier::kernels::cuda
