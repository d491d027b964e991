#pragma once

// What nvcc gives every source without an #include.

#include "tests/simt/executor/instructions.h"

#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>

#include <cuda_runtime.h>
#include <math.h>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the names are NVIDIA's and glibc's.

// GCC does not report the load of a struct, such as __half, that goes straight into a call. Flattening leaves no calls.
#undef __global__
#define __global__ __attribute__((flatten))
#define __launch_bounds__(...)

inline constexpr const uint3& threadIdx = vernier::simt::position.thread;
inline constexpr const uint3& blockIdx = vernier::simt::position.block;
inline constexpr const dim3& blockDim = vernier::simt::position.threads;
inline constexpr const dim3& gridDim = vernier::simt::position.blocks;

inline void __syncthreads(vernier::simt::Site site = vernier::simt::Site::current()) {
    vernier::simt::sync_block(site);
}

inline void __syncwarp(unsigned mask = ~0U, vernier::simt::Site site = vernier::simt::Site::current()) {
    vernier::simt::sync_warp(mask, site);
}

template <class T>
T __shfl_sync(unsigned mask, T value, int lane, int width = 32,
              vernier::simt::Site site = vernier::simt::Site::current()) {
    using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    const unsigned source = (threadIdx.x % 32 & -width) + (lane & (width - 1));
    return std::bit_cast<T>(static_cast<Bits>(vernier::simt::shuffle(mask, std::bit_cast<Bits>(value), source, site)));
}

/// A lane that asks for one in a later group of `width` gets its own value.
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int flipped, int width = 32,
                  vernier::simt::Site site = vernier::simt::Site::current()) {
    const int own = static_cast<int>(threadIdx.x % 32);
    const int other = (own ^ flipped) & 31;
    return __shfl_sync(mask, value, other > (own | (width - 1)) ? own : other, 32, site);
}

template <class T>
[[gnu::no_sanitize_thread]] T atomicAdd(T* address, std::type_identity_t<T> value) {
    vernier::simt::check_atomic(address, sizeof(T));
    const T old = *address;
    *address = old + value;
    return old;
}

template <class T>
[[gnu::no_sanitize_thread]] T atomicMax(T* address, std::type_identity_t<T> value) {
    vernier::simt::check_atomic(address, sizeof(T));
    const T old = *address;
    *address = old < value ? value : old;
    return old;
}

// The compiler leaves these two to the sanitizer's library, unless it turns a small copy into a load and a store.
extern "C" {

[[gnu::gnu_inline, gnu::always_inline]] extern inline void* memcpy(void* __dest, const void* __src,
                                                                   std::size_t __n) noexcept {
    if (__builtin_constant_p(__n) == 0 || __n > 16 || (__n & (__n - 1)) != 0) {
        vernier::simt::check_read(__src, __n);
        vernier::simt::check_write(__dest, __n);
    }
    return __builtin_memcpy(__dest, __src, __n);
}

[[gnu::gnu_inline, gnu::always_inline]] extern inline void* memset(void* __s, int __c, std::size_t __n) noexcept {
    vernier::simt::check_write(__s, __n);
    return __builtin_memset(__s, __c, __n);
}

} // extern "C"

inline float __fmul_rn(float x, float y) {
    return x * y;
}

/// The GPU multiplies by a reciprocal, which is flushed to zero for the largest divisors.
inline float __fdividef(float x, float y) {
    return std::fabs(y) > 0x1p126F ? x * std::copysign(0.0F, y) : x / y;
}

inline unsigned __float_as_uint(float x) {
    return std::bit_cast<unsigned>(x);
}

inline float __uint_as_float(unsigned bits) {
    return std::bit_cast<float>(bits);
}

// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
