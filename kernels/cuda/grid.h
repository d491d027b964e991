#pragma once

// Launching, and how the threads of a launch share work and combine results.

#include "kernels/cuda/enqueue.h"
#include "kernels/cuda/hardware.h"

namespace vernier::kernels::cuda {

constexpr int warp_size = 32;
constexpr unsigned whole_warp = 0xFFFFFFFFU;
constexpr int block_threads = 256; ///< Unless a kernel has a reason for another number.
constexpr int block_warps = block_threads / warp_size;

constexpr Index ceil_div(Index n, Index d) {
    return (n + d - 1) / d;
}

template <class T>
constexpr T least(T a, T b) {
    return a < b ? a : b;
}

template <class T>
constexpr T most(T a, T b) {
    return a < b ? b : a;
}

struct Grid {
    Index blocks;
    int threads = block_threads;
    Index shared_bytes = 0;
};

template <class Arguments>
void launch(void (*kernel)(Arguments), Grid grid, cudaStream_t stream, const Arguments& arguments) {
    constexpr Index shared_without_asking = Index{48} << 10;
    if (grid.shared_bytes > shared_without_asking) {
        // Always to the GPU's limit, since a lower value could fail a larger launch that a graph has captured.
        int limit = 0;
        cudaDeviceGetAttribute(&limit, cudaDevAttrMaxSharedMemoryPerBlockOptin, 0);
        cudaFuncSetAttribute(reinterpret_cast<const void*>(kernel), cudaFuncAttributeMaxDynamicSharedMemorySize, limit);
    }
    if (grid.blocks > 0) {
        launch_kernel(kernel, dim3(static_cast<unsigned>(grid.blocks)), grid.threads, grid.shared_bytes, stream,
                      arguments);
    }
}

__device__ inline int thread() {
    return static_cast<int>(threadIdx.x);
}

__device__ inline int threads() {
    return static_cast<int>(blockDim.x);
}

__device__ inline int lane() {
    return thread() % warp_size;
}

__device__ inline int warp() {
    return thread() / warp_size;
}

__device__ inline Index block() {
    return blockIdx.x;
}

__device__ inline Index grid_thread() {
    return block() * threads() + thread();
}

__device__ inline Index grid_warp() {
    return grid_thread() / warp_size;
}

/// Calls `body(i)` for i below N, with i a constant in each call, so that the arrays that it indexes stay in registers.
template <int N, class Body>
__device__ __forceinline__ void unrolled(Body body) {
#pragma unroll
    for (int i = 0; i < N; ++i) {
        body(i);
    }
}

struct Sum {
    template <class T>
    __device__ T operator()(T a, T b) const {
        return a + b;
    }
};

/// It passes over NaN.
struct Max {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

/// Combines the values of each group of `Lanes` neighbours, and gives them all the result.
template <int Lanes = warp_size, class T, class Combine>
__device__ T across_lanes(T value, Combine combine) {
#pragma unroll
    for (int distance = Lanes / 2; distance > 0; distance /= 2) {
        value = combine(value, __shfl_xor_sync(whole_warp, value, distance));
    }
    return value;
}

/// The shared memory that across_block() needs, at the start of the block's.
constexpr Index reduction_bytes = warp_size * sizeof(double);

/// The same for a whole block, in a fixed order.
template <class T, class Combine>
__device__ T across_block(T value, Combine combine) {
    T* of_warp = shared_memory<T>();
    value = across_lanes(value, combine);
    if (lane() == 0) {
        of_warp[warp()] = value;
    }
    __syncthreads();
    value = of_warp[0];
    for (int i = 1; i < threads() / warp_size; ++i) {
        value = combine(value, of_warp[i]);
    }
    __syncthreads(); // The next call writes there again.
    return value;
}

} // namespace vernier::kernels::cuda
