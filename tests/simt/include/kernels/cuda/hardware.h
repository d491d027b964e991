#pragma once

// Shadows the product's header of this name, which documents each function. A `site` tells apart the places at which
// lanes wait for each other.

#include "tests/simt/executor/built_ins.h"
#include "tests/simt/executor/instructions.h"

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <typeinfo>

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <cuda_runtime.h>

namespace vernier::simt {

template <class Element>
constexpr Operand operand_of = std::is_same_v<Element, __half>          ? Operand::F16
                               : std::is_same_v<Element, __nv_bfloat16> ? Operand::Bf16
                                                                        : Operand::Tf32;

/// Not instrumented, since the arguments lie in host memory until they are copied to the thread's stack.
template <class Arguments>
[[gnu::no_sanitize_thread]] void call_kernel(void (*kernel)(), const void* arguments) {
    reinterpret_cast<void (*)(Arguments)>(kernel)(*static_cast<const Arguments*>(arguments));
}

template <class T>
void assign(T (&to)[4], const Four<T>& from) {
    to[0] = from.values[0];
    to[1] = from.values[1];
    to[2] = from.values[2];
    to[3] = from.values[3];
}

template <class T>
Four<T> four(const T (&from)[4]) {
    return {from[0], from[1], from[2], from[3]};
}

} // namespace vernier::simt

namespace vernier::kernels::cuda {

template <class Arguments>
void launch_kernel(void (*kernel)(Arguments), dim3 blocks, unsigned threads, std::size_t shared_bytes,
                   cudaStream_t stream, Arguments arguments) {
    static_assert(std::is_trivially_copyable_v<Arguments> && alignof(Arguments) <= alignof(std::max_align_t));
    const simt::Kernel erased{reinterpret_cast<void (*)()>(kernel), simt::call_kernel<Arguments>, &typeid(Arguments)};
    simt::launch({erased, blocks, threads, shared_bytes}, stream, &arguments, sizeof arguments);
}

template <class T>
T* shared_memory() {
    return static_cast<T*>(simt::shared_memory_start());
}

inline float fast_exp2(float x) {
    return x < -126 ? 0 : exp2f(x);
}

inline void copy_async(void* shared, const void* global, bool reads) {
    simt::start_copy(shared, global, reads);
}

inline void wait_for_copies() {
    simt::finish_copies();
}

inline void load_matrices(std::uint32_t (&to)[4], const void* row, simt::Site site = simt::Site::current()) {
    simt::assign(to, simt::ldmatrix(row, false, site));
}

inline void load_matrices_transposed(std::uint32_t (&to)[4], const void* row, simt::Site site = simt::Site::current()) {
    simt::assign(to, simt::ldmatrix(row, true, site));
}

template <class Element>
void mma(float (&c)[4], const std::uint32_t (&a)[4], std::uint32_t b0, std::uint32_t b1,
         simt::Site site = simt::Site::current()) {
    simt::assign(c, simt::dense_mma({simt::operand_of<Element>, simt::four(a), {b0, b1}, simt::four(c)}, site));
}

template <class Element>
void mma_sparse(float (&c)[4], const std::uint32_t (&a)[4], const std::uint32_t (&b)[4], std::uint32_t metadata,
                simt::Site site = simt::Site::current()) {
    constexpr simt::Operand type = simt::operand_of<Element>;
    static_assert(type != simt::Operand::Tf32);
    simt::assign(c, simt::sparse_mma({type, simt::four(a), simt::four(b), simt::four(c), metadata}, site));
}

} // namespace vernier::kernels::cuda
