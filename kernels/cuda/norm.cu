// Norms, and sums over rows. A warp takes a row, and reads it again for each pass: by then it is in the cache.

#include "kernels/cuda/vector.h"

namespace vernier::kernels::cuda {
namespace {

/// Calls `body(column, count)` for this lane's vectors of a row.
template <class Body>
__device__ __forceinline__ void for_lane_vectors(Index width, Body body) {
    for (Index column = Index{lane()} * per_vector; column < width; column += warp_columns) {
        body(column, width - column);
    }
}

__device__ float mean_across_lanes(float sum, Index width) {
    return across_lanes(sum, Sum{}) / static_cast<float>(width);
}

struct Moments {
    float mean;
    float inverse_deviation;

    [[nodiscard]] __device__ Vector normalized(const Vector& x) const {
        return vector_of([&](int i) { return (x[i] - mean) * inverse_deviation; });
    }
};

/// Two passes, because E[x^2] - E[x]^2 cancels when the mean is large.
__device__ Moments moments_of(const Address& row, Index width, bool centered, float epsilon) {
    float sum = 0;
    for_lane_vectors(centered ? width : 0, [&](Index column, Index count) {
        const Vector x = load(row + column, count);
        sum += sum_of(count, [&](int i) { return x[i]; });
    });
    const float mean = mean_across_lanes(sum, width);
    float squares = 0;
    for_lane_vectors(width, [&](Index column, Index count) {
        const Vector x = load(row + column, count);
        squares += sum_of(count, [&](int i) { return (x[i] - mean) * (x[i] - mean); });
    });
    return {mean, 1 / sqrtf(mean_across_lanes(squares, width) + epsilon)};
}

/// What the normalised values are multiplied by, in either pass.
template <class Arguments>
__device__ Vector gain_of(const Arguments& p, Index column, Index count) {
    const Vector weight = p.weight ? load(p.weight + column, count) : Vector{};
    return vector_of([&](int i) { return weight[i] + p.offset; });
}

template <class Arguments>
__device__ Vector with_residual(const Arguments& p, const Vector& result, Index at, Index count) {
    return p.residual ? result + load(p.residual + at, count) : result;
}

__global__ void norm(Norm p) {
    if (grid_warp() >= p.x.rows) {
        return;
    }
    const Index start = grid_warp() * p.x.stride;
    const Moments moments = moments_of(p.x.values + start, p.x.columns, p.centered, p.epsilon);
    for_lane_vectors(p.x.columns, [&](Index column, Index count) {
        const Vector x = moments.normalized(load(p.x.values + (start + column), count));
        const Vector weight = gain_of(p, column, count);
        const Vector bias = p.bias ? load(p.bias + column, count) : Vector{};
        const Vector y = vector_of([&](int i) { return x[i] * weight[i] + bias[i]; });
        store(p.y + (start + column), with_residual(p, y, start + column, count), count);
    });
}

/// What each element of dx needs to know of its whole row.
struct RowTerms {
    Moments moments;
    float mean;       ///< Of dy weight.
    float projection; ///< The mean of dy weight, times the normalised x.
};

__device__ RowTerms terms_of(const NormBackward& p, Index row) {
    const Index start = row * p.x.stride;
    const Moments moments = moments_of(p.x.values + start, p.x.columns, p.centered, p.epsilon);
    float sum = 0;
    float projection = 0;
    for_lane_vectors(p.x.columns, [&](Index column, Index count) {
        const Vector x = moments.normalized(load(p.x.values + (start + column), count));
        const Vector dy = load(p.dy + (start + column), count);
        const Vector weight = gain_of(p, column, count);
        sum += sum_of(count, [&](int i) { return dy[i] * weight[i]; });
        projection += sum_of(count, [&](int i) { return dy[i] * weight[i] * x[i]; });
    });
    return {moments, mean_across_lanes(p.centered ? sum : 0, p.x.columns), mean_across_lanes(projection, p.x.columns)};
}

constexpr int backward_threads = 128;

/// First each warp sums along rows. Then each thread walks down the part's columns, with its sums in registers.
__global__ void norm_backward(NormBackward p) {
    auto* terms = shared_memory<RowTerms>();
    const Index first = block() * NormBackward::rows_per_part;
    const Index rows = least(p.x.rows - first, NormBackward::rows_per_part);
    for (int row = warp(); row < rows; row += backward_threads / warp_size) {
        const RowTerms found = terms_of(p, first + row);
        if (lane() == 0) {
            terms[row] = found;
        }
    }
    __syncthreads();
    for (Index column = Index{thread()} * per_vector; column < p.x.columns;
         column += Index{backward_threads} * per_vector) {
        const Index count = p.x.columns - column;
        const Vector weight = gain_of(p, column, count);
        Vector d_weight{};
        Vector d_bias{};
        for (int row = 0; row < rows; ++row) {
            const Index at = (first + row) * p.x.stride + column;
            const RowTerms t = terms[row];
            const Vector x = t.moments.normalized(load(p.x.values + at, count));
            const Vector dy = load(p.dy + at, count);
            const auto dx = [&](int i) {
                return (dy[i] * weight[i] - t.mean - x[i] * t.projection) * t.moments.inverse_deviation;
            };
            store(p.dx + at, with_residual(p, vector_of(dx), at, count), count);
            d_weight = d_weight + vector_of([&](int i) { return dy[i] * x[i]; });
            d_bias = d_bias + dy;
        }
        store(p.weight_sums + (block() * p.x.columns + column), d_weight, count);
        store(p.bias_sums + (block() * p.x.columns + column), d_bias, count);
    }
}

/// A block takes some columns of one part, and its warps take turns with the rows.
__global__ void sum_rows(SumRows p) {
    const Index blocks_across = ceil_div(p.x.columns, warp_columns);
    const Index part = block() / blocks_across;
    const Index column = block() % blocks_across * warp_columns + Index{lane()} * per_vector;
    const Index height = ceil_div(p.x.rows, p.sums.rows);
    Vector sum{};
    for (Index row = warp(); row < height; row += block_warps) {
        sum = sum + load_padded(p.x, part * height + row, column);
    }
    sum = across_warps(sum);
    if (warp() == 0) {
        store(p.sums.at(part, column), sum, p.x.columns - column);
    }
}

} // namespace

template <>
void enqueue(const Norm& arguments, cudaStream_t stream) {
    launch(norm, {ceil_div(arguments.x.rows, block_warps)}, stream, arguments);
}

template <>
void enqueue(const NormBackward& arguments, cudaStream_t stream) {
    constexpr Index rows = NormBackward::rows_per_part;
    launch(norm_backward, {ceil_div(arguments.x.rows, rows), backward_threads, rows * sizeof(RowTerms)}, stream,
           arguments);
}

template <>
void enqueue(const SumRows& arguments, cudaStream_t stream) {
    const Index blocks = arguments.sums.rows * ceil_div(arguments.x.columns, warp_columns);
    launch(sum_rows, {blocks, block_threads, across_warps_bytes}, stream, arguments);
}

} // namespace vernier::kernels::cuda
