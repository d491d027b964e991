#include "kernels/cuda/elements.h"

namespace vernier::kernels::cuda {
namespace {

__global__ void causal_convolution(CausalConvolution p) {
    const Index channels = p.x.columns;
    if (const Place here(p.x.rows, channels); here.exists) {
        Vector sum{};
        for (Index back = 0; back < p.taps; ++back) {
            const bool reaches = p.records.reaches(p.reversed ? here.row + back : here.row, back);
            const Index row =
                reaches ? here.row + (p.reversed ? back : -back) : p.records.cached_row(here.row, back, p.taps - 1);
            if (row >= 0) {
                const Vector x = load((reaches ? p.x.values : p.cache) + (row * channels + here.column), here.count);
                sum = vector_of([&](int i) {
                    return i < here.count ? sum[i] + x[i] * element(p.weight, (here.column + i + 1) * p.taps - 1 - back)
                                          : 0;
                });
            }
        }
        store(p.y + (here.row * channels + here.column), sum, here.count);
    }
}

/// A thread a tap of a channel.
__global__ void causal_convolution_backward(CausalConvolutionBackward p) {
    const Index channel = grid_thread() % p.x.columns;
    if (const Index back = grid_thread() / p.x.columns; back < p.taps) {
        float sum = 0;
        for (Index token = 0; token < p.x.rows; ++token) {
            if (p.records.reaches(token, back)) {
                sum += element(p.x.at(token - back, channel), 0) * element(p.dy, token * p.x.columns + channel);
            }
        }
        set_element(p.d_weight, (channel + 1) * p.taps - 1 - back, sum);
    }
}

/// The Team of DeltaHead.
struct WholeBlock {
    template <class Body>
    __device__ static void each(Index rows, Index columns, Body body) {
#pragma unroll 1
        for (Index i = thread(); i < rows * columns; i += block_threads) {
            body(i / columns, i % columns);
        }
        __syncthreads();
    }
    template <class Body>
    __device__ static void columns(Index count, Body body) {
        each(1, count, [&](Index /*i*/, Index j) { body(j, j + 1); });
    }
    __device__ static void multiply(Index m, Index n, Index k, Patch a, Patch b, Patch c, bool adds) {
        const auto reading = [](Patch x) {
            return [x](Index i, Index j) { return x.data[i * x.row_stride + j * x.column_stride]; };
        };
        for (Index row = 0; row < m; row += product_tile) {
            for (Index column = 0; column < n; column += product_tile) {
                multiply_tile(m, n, k, row, column, reading(a), reading(b),
                              [&](Index i, Index j, float sum) { c(i, j) = adds ? c(i, j) + sum : sum; });
            }
        }
        __syncthreads();
    }
    __device__ static void load(Address from, Index stride, Patch to, Index rows, Index width) {
        each(rows, width, [&](Index i, Index j) { to(i, j) = element(from, i * stride + j); });
    }
    __device__ static void store(Patch from, Address to, Index stride, Index rows, Index width) {
        each(rows, width, [&](Index i, Index j) { set_element(to, i * stride + j, from(i, j)); });
    }
};

/// The borders of two records are at least a chunk apart, so each has a place by its token.
template <bool IsBackward>
__global__ void __launch_bounds__(block_threads, 1) delta_rule(DeltaRule p) {
    const Index head = block() % p.size.heads;
    const Index span = ceil_div(p.records.tokens, p.parts);
    const Index start = block() / p.size.heads * span;
    DeltaHead work(WholeBlock{}, p.tensors, p.size, head, p.scratch + block() * p.size.scratch_floats());
    for (Index first = start; first < least(start + span, p.records.tokens); ++first) {
        if (p.records.reaches(first, 1)) {
            continue;
        }
        if constexpr (IsBackward) {
            const Index place = head * DeltaSize::borders(p.records.tokens) + first / DeltaSize::chunk;
            work.backward(p.records, first, p.borders + place * p.size.state());
        } else {
            work.forward(p.records, first);
        }
    }
}

} // namespace

template <>
void enqueue(const CausalConvolution& arguments, cudaStream_t stream) {
    launch(causal_convolution, vector_grid(arguments.x.rows, arguments.x.columns), stream, arguments);
}

template <>
void enqueue(const CausalConvolutionBackward& arguments, cudaStream_t stream) {
    launch(causal_convolution_backward, {ceil_div(arguments.x.columns * arguments.taps, block_threads)}, stream,
           arguments);
}

template <>
void enqueue(const DeltaRule& arguments, cudaStream_t stream) {
    launch(arguments.borders != nullptr ? delta_rule<true> : delta_rule<false>,
           {arguments.parts * arguments.size.heads, block_threads, product_tile_bytes}, stream, arguments);
}

} // namespace vernier::kernels::cuda
