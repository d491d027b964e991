// Converting tensors, and finding what they hold.

#include "kernels/cuda/vector.h"

#include <algorithm>

namespace vernier::kernels::cuda {
namespace {

__global__ void copy(Copy p) {
    if (const Place here(p.to.rows, p.to.columns); here.exists) {
        store_any(p.to.at(here.row, here.column), load_padded(p.from, here.row, here.column), here.count);
    }
}

constexpr int edge = 64;
constexpr int tile_stride = edge + 1; // So that a column is spread over the banks.

/// A square tile goes through shared memory, so that both the loads and the stores run along rows.
__global__ void transpose(Copy p) {
    auto* tile = shared_memory<float>();
    const Index tiles_across = ceil_div(p.to.columns, edge);
    const Index top = block() / tiles_across * edge;
    const Index left = block() % tiles_across * edge;
    const int column = thread() % (edge / per_vector) * per_vector;
    const int first_row = thread() / (edge / per_vector);
    constexpr int row_step = block_threads / (edge / per_vector);
    for (int row = first_row; row < edge; row += row_step) {
        const Vector v = load_padded(p.from, left + row, top + column);
        unrolled<per_vector>([&](int i) { tile[(column + i) * tile_stride + row] = v[i]; });
    }
    __syncthreads();
    for (int row = first_row; row < edge && top + row < p.to.rows; row += row_step) {
        store_any(p.to.at(top + row, left + column),
                  vector_of([&](int i) { return tile[row * tile_stride + column + i]; }), p.to.columns - left - column);
    }
}

static_assert(exponent_bins == block_threads, "each thread looks after one bin");

/// Counts and maxima come out the same in any order, so atomics cost no repeatability here.
__global__ void stats(Statistics p) {
    constexpr Index reduction_words = reduction_bytes / sizeof(std::int32_t);
    std::int32_t* bins = shared_memory<std::int32_t>() + reduction_words;
    bins[thread()] = 0;
    __syncthreads();
    float largest = 0;
    for (Index at = grid_thread() * per_vector; at < p.count; at += Index{gridDim.x} * block_threads * per_vector) {
        const Vector x = load(p.x + at, p.count - at);
        unrolled<per_vector>([&](int i) {
            largest = fmaxf(largest, is_finite(x[i]) ? fabsf(x[i]) : 0);
            if (p.bins != nullptr && at + i < p.count) {
                atomicAdd(&bins[__float_as_uint(x[i]) >> 23U & 0xFFU], 1);
            }
        });
    }
    largest = across_block(largest, Max{});
    if (thread() == 0) {
        // Magnitudes are in the same order as their bits.
        atomicMax(reinterpret_cast<unsigned*>(p.largest), __float_as_uint(largest));
    }
    if (bins[thread()] > 0) {
        atomicAdd(&p.bins[thread()], bins[thread()]);
    }
}

__global__ void choose_scale(ChooseScale p) {
    if (thread() != 0) {
        return;
    }
    constexpr int least_exponent = -110;
    const bool e4m3 = p.of.format == Format::E4M3;
    const float largest = fabsf(*p.largest);
    int exponent = 0;
    if (largest > 0 && is_finite(largest)) {
        // Halfway past the format's largest number, e4m3 still rounds down and e5m2 rounds up.
        const float fraction = frexpf(largest, &exponent);
        const bool fits = e4m3 ? fraction <= 464.0F / 512 : fraction < 61440.0F / 65536;
        exponent += (fits ? 0 : 1) - (e4m3 ? 9 : 16);
    }
    *p.of.scale = ldexpf(1, exponent > least_exponent ? exponent : least_exponent);
}

} // namespace

template <>
void enqueue(const Clear& arguments, cudaStream_t stream) {
    cudaMemsetAsync(arguments.data, 0, arguments.bytes, stream);
}

template <>
void enqueue(const Copy& arguments, cudaStream_t stream) {
    const Matrix& to = arguments.to;
    if (arguments.transposes) {
        const Index tiles = ceil_div(to.rows, edge) * ceil_div(to.columns, edge);
        launch(transpose, {tiles, block_threads, sizeof(float) * edge * tile_stride}, stream, arguments);
    } else {
        launch(copy, vector_grid(to.rows, to.columns), stream, arguments);
    }
}

template <>
void enqueue(const Statistics& arguments, cudaStream_t stream) {
    // Enough to fill any GPU, and few enough that their atomics do not queue.
    constexpr Index most_blocks = 1024;
    const Index blocks = std::min(ceil_div(arguments.count, Index{4} * block_threads * per_vector), most_blocks);
    launch(stats, {blocks, block_threads, reduction_bytes + exponent_bins * sizeof(std::int32_t)}, stream, arguments);
}

template <>
void enqueue(const ChooseScale& arguments, cudaStream_t stream) {
    launch(choose_scale, {1, warp_size}, stream, arguments);
}

} // namespace vernier::kernels::cuda
