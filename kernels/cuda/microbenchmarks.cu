#include "kernels/cuda/vector.h"

namespace vernier::kernels::cuda {
namespace {

/// 1,536 threads, which a multiprocessor of any supported GPU holds at once.
constexpr int resident_blocks = 6;

/// The arrays may overlap for all that the compiler knows, so it cannot leave a pass out.
template <bool Adds, bool Scales>
__global__ void __launch_bounds__(block_threads, resident_blocks) sweep(ResidentSweep launch) {
    const Sweep& arrays = launch.arrays;
    const auto* a = reinterpret_cast<const float4*>(arrays.a);
    const auto* b = reinterpret_cast<const float4*>(arrays.b);
    const Index stride = launch.multiprocessors * resident_blocks * block_threads;
    const auto combine = [&](float first, float last) {
        const float term = Scales ? arrays.factor * last : last;
        return Adds ? first + term : term;
    };
    for (Index pass = 0; pass < arrays.passes; ++pass) {
#pragma unroll 1
        for (Index i = grid_thread(); i < arrays.count / 4; i += stride) {
            const float4 x = a[i];
            const float4 y = Adds ? b[i] : x;
            reinterpret_cast<float4*>(arrays.c)[i] =
                float4{combine(x.x, y.x), combine(x.y, y.y), combine(x.z, y.z), combine(x.w, y.w)};
        }
    }
}

/// The sums start apart, and each goes through the multiplier, so that the compiler can share nothing between them.
__global__ void fused_multiply_add(MultiplyAdd peak) {
    float sums[MultiplyAdd::chains];
    unrolled<MultiplyAdd::chains>([&](int i) { sums[i] = static_cast<float>(i); });
    for (Index pass = 0; pass < peak.passes; ++pass) {
        unrolled<MultiplyAdd::scalar_rounds>(
            [&](int) { unrolled<MultiplyAdd::chains>([&](int i) { sums[i] = fmaf(sums[i], peak.one, peak.one); }); });
    }
    float total = 0;
    unrolled<MultiplyAdd::chains>([&](int i) { total += sums[i] - static_cast<float>(i); });
    peak.totals[grid_thread()] = total;
}

/// A register of ones.
template <class Element>
__device__ std::uint32_t register_of(float one) {
    if constexpr (std::is_same_v<Element, float>) {
        return __float_as_uint(one);
    } else {
        return 0x10001U * (std::is_same_v<Element, __half> ? to_fp16(one) : to_bf16(one));
    }
}

template <class Element>
__global__ void tensor_multiply_add(MultiplyAdd peak) {
    const std::uint32_t ones = register_of<Element>(peak.one);
    const std::uint32_t a[4] = {ones, ones, ones, ones};
    float sums[MultiplyAdd::chains][4];
    unrolled<4 * MultiplyAdd::chains>([&](int i) { sums[i / 4][i % 4] = static_cast<float>(i); });
    for (Index pass = 0; pass < peak.passes; ++pass) {
        unrolled<MultiplyAdd::chains>([&](int i) { mma<Element>(sums[i], a, ones, ones); });
    }
    float total = 0;
    unrolled<4 * MultiplyAdd::chains>([&](int i) { total += sums[i / 4][i % 4] - static_cast<float>(i); });
    peak.totals[grid_thread()] = total;
}

__global__ void idle(Idle /*nothing*/) {}

} // namespace

template <>
void enqueue(const ResidentSweep& arguments, cudaStream_t stream) {
    const Sweep& arrays = arguments.arrays;
    const auto one_array = arrays.scales ? sweep<false, true> : sweep<false, false>;
    const auto two_arrays = arrays.scales ? sweep<true, true> : sweep<true, false>;
    const Index blocks = least(arguments.multiprocessors * resident_blocks, ceil_div(arrays.count / 4, block_threads));
    launch(arrays.b != nullptr ? two_arrays : one_array, {blocks}, stream, arguments);
}

template <>
void enqueue(const MultiplyAdd& arguments, cudaStream_t stream) {
    const Grid grid{arguments.threads() / block_threads};
    switch (arguments.format) {
    case Format::TF32:
        return launch(tensor_multiply_add<float>, grid, stream, arguments);
    case Format::BF16:
        return launch(tensor_multiply_add<__nv_bfloat16>, grid, stream, arguments);
    case Format::F16:
        return launch(tensor_multiply_add<__half>, grid, stream, arguments);
    default:
        return launch(fused_multiply_add, grid, stream, arguments);
    }
}

template <>
void enqueue(const Idle& arguments, cudaStream_t stream) {
    launch(idle, {1, warp_size}, stream, arguments);
}

} // namespace vernier::kernels::cuda
