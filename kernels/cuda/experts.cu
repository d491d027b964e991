#include "kernels/cuda/elements.h"

namespace vernier::kernels::cuda {
namespace {

__device__ void store_row(const float* from, const Address& to, Index row, Index width) {
    for (Index i = 0; i < width && to; ++i) {
        set_element(to, row * width + i, from[i]);
    }
}

/// A thread a token.
__global__ void route(Route p) {
    const Index token = grid_thread();
    if (token >= p.logits.rows) {
        return;
    }
    const Index experts = p.router.experts;
    const Index slots = p.router.slots;
    float* scores = p.scratch + 3 * token * experts;
    float* other = scores + experts;
    float* weights = other + experts;
    for (Index i = 0; i < experts; ++i) {
        scores[i] = element(p.logits.at(token, i), 0);
        other[i] = p.other.values ? element(p.other.at(token % p.other.rows, i), 0) : 0;
        weights[i] = p.d_weights && i < slots ? element(p.d_weights, token * slots + i) : 0;
    }
    p.router.score(scores);
    if (p.d_weights) {
        p.router.pull_back(scores, p.ids + token * slots, weights, other);
        store_row(other, p.d_logits, token, experts);
        return;
    }
    p.router.choose(scores, other, p.ids + token * slots, weights);
    store_row(weights, p.weights, token, slots);
    store_row(scores, p.scores, token, experts);
    store_row(other, p.chosen, token, experts);
}

/// A thread an expert, and one for the end of the last.
__global__ void sort_slots(SortSlots p) {
    if (const Index expert = grid_thread(); expert <= p.experts) {
        std::int32_t place = 0;
        for (Index slot = 0; slot < p.tokens * p.slots; ++slot) {
            place += p.ids[slot] < expert ? 1 : 0;
        }
        p.starts[expert] = place;
        for (std::int32_t slot = 0; slot < p.tokens * p.slots; ++slot) {
            if (p.ids[slot] == expert) {
                p.order[place++] = slot;
            }
        }
    }
}

/// The slots of a block's expert.
struct Group {
    Index expert;
    const std::int32_t* slots;
    Index count;

    __device__ explicit Group(const SortSlots& sorted)
        : expert(block() % sorted.experts),
          slots(sorted.order + sorted.starts[expert]),
          count(sorted.starts[expert + 1] - sorted.starts[expert]) {}
};

__device__ float as_multiplied(Format rounding, float x) {
    return rounding == Format::TF32 ? to_tf32(x) : rounded(rounding, x);
}

/// Of a tensor that has a row for each slot, or for each token.
__device__ float of_slot(const Matrix& x, const SortSlots& sorted, Index slot, Index column) {
    return element(x.at(x.rows == sorted.tokens ? slot / sorted.slots : slot, column), 0);
}

/// F32 stands for every format that has no blocks.
template <Format Kind>
__device__ float weight_at(const Address& weights, Index at) {
    if constexpr (Kind == Format::F32) {
        return element(weights, at);
    } else {
        const auto* all = reinterpret_cast<const std::uint8_t*>(weights.data);
        return weights_at<Kind, OneLane>(all + at / block_length<Kind> * block_bytes<Kind>, at % block_length<Kind>);
    }
}

/// A block takes some columns of an expert through all of its slots.
template <Format Kind>
__global__ void grouped_gemm(GroupedGemm p) {
    const Group group(p.sorted);
    const Index n = p.y.columns;
    const Index k = p.x.columns;
    for (Index row = 0; row < group.count; row += product_tile) {
        multiply_tile(
            group.count, n, k, row, block() / p.sorted.experts * product_tile,
            [&](Index i, Index d) { return as_multiplied(p.rounding, of_slot(p.x, p.sorted, group.slots[i], d)); },
            [&](Index d, Index j) {
                return as_multiplied(
                    p.rounding,
                    weight_at<Kind>(p.weights.values, group.expert * n * k + (p.reversed ? d * n + j : j * k + d)));
            },
            [&](Index i, Index j, float sum) { set_element(p.y.at(group.slots[i], j), 0, sum); });
    }
}

__global__ void grouped_outer(GroupedOuter p) {
    const Group group(p.sorted);
    const Index m = p.dy.columns;
    const Index n = p.x.columns;
    const Index tile = block() / p.sorted.experts;
    const Index across = ceil_div(n, product_tile);
    multiply_tile(
        m, n, group.count, tile / across * product_tile, tile % across * product_tile,
        [&](Index i, Index d) { return as_multiplied(p.rounding, of_slot(p.dy, p.sorted, group.slots[d], i)); },
        [&](Index d, Index j) { return as_multiplied(p.rounding, of_slot(p.x, p.sorted, group.slots[d], j)); },
        [&](Index i, Index j, float sum) { set_element(p.d_weights, (group.expert * m + i) * n + j, sum); });
}

} // namespace

template <>
void enqueue(const Route& arguments, cudaStream_t stream) {
    launch(route, {ceil_div(arguments.logits.rows, warp_size), warp_size}, stream, arguments);
}

template <>
void enqueue(const SortSlots& arguments, cudaStream_t stream) {
    launch(sort_slots, {arguments.experts / warp_size + 1, warp_size}, stream, arguments);
}

template <>
void enqueue(const GroupedGemm& arguments, cudaStream_t stream) {
    const Index tiles = ceil_div(arguments.y.columns, product_tile);
    const auto run = [&]<Format Kind>() {
        launch(grouped_gemm<Kind>, {arguments.sorted.experts * tiles, block_threads, product_tile_bytes}, stream,
               arguments);
    };
    const Format format = arguments.weights.values.format;
    is_block(format) ? with_block_format(format, run) : run.template operator()<Format::F32>();
}

template <>
void enqueue(const GroupedOuter& arguments, cudaStream_t stream) {
    const Index tiles = ceil_div(arguments.dy.columns, product_tile) * ceil_div(arguments.x.columns, product_tile);
    launch(grouped_outer, {arguments.sorted.experts * tiles, block_threads, product_tile_bytes}, stream, arguments);
}

} // namespace vernier::kernels::cuda
