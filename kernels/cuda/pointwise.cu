// Kernels in which each thread reads and writes one place, so that an output may be an input.

#include "kernels/cuda/epilogue.h"
#include "kernels/cuda/random.h"

namespace vernier::kernels::cuda {
namespace {

__global__ void pointwise(Pointwise p) {
    if (const Place here(p.x.rows, p.x.columns); here.exists) {
        finish(p.epilogue, here.row, here.column, load(p.x.at(here.row, here.column), here.count));
    }
}

__global__ void scale(Scale p) {
    if (const Place here(1, p.count); here.exists) {
        const Vector x = load(p.x + here.column, here.count);
        const float factor = p.scalar != nullptr ? p.factor * *p.scalar : p.factor;
        store(p.y + here.column, vector_of([&](int i) { return x[i] * factor; }), here.count);
    }
}

__global__ void soft_cap(SoftCap p) {
    if (const Place here(1, p.count); here.exists) {
        const Vector x = load(p.x + here.column, here.count);
        store(p.y + here.column, vector_of([&](int i) { return soft_capped(x[i], p.cap).value; }), here.count);
    }
}

__global__ void gate(Gate p) {
    if (const Place here(1, p.count); here.exists) {
        const Vector x = load(p.gate + here.column, here.count);
        const Vector up = load(p.up + here.column, here.count);
        store(p.y + here.column, vector_of([&](int i) { return evaluate(p.activation, x[i]).value * up[i]; }),
              here.count);
    }
}

__global__ void gate_backward(GateBackward p) {
    if (const Place here(1, p.count); here.exists) {
        const Vector x = load(p.gate + here.column, here.count);
        const Vector up = load(p.up + here.column, here.count);
        const Vector dy = load(p.dy + here.column, here.count);
        Vector d_gate;
        Vector d_up;
        unrolled<per_vector>([&](int i) {
            const ValueAndSlope f = evaluate(p.activation, x[i]);
            d_gate.at[i] = dy[i] * up[i] * f.slope;
            d_up.at[i] = dy[i] * f.value;
        });
        store(p.d_gate + here.column, d_gate, here.count);
        store(p.d_up + here.column, d_up, here.count);
    }
}

__global__ void dropout(Dropout p) {
    if (const Place here(p.x.rows, p.x.columns); here.exists) {
        const Index at = here.row * p.x.stride + here.column;
        const Vector x = load(p.x.values + at, here.count);
        const std::uint64_t key = row_key(p.site, p.site.places != nullptr ? p.site.places[here.row] : here.row);
        store(p.y + at,
              vector_of([&](int i) { return x[i] * (is_kept(p.site, key, here.column + i) ? p.site.scale : 0); }),
              here.count);
    }
}

/// In fp64, because an angle of thousands of radians has few fp32 digits left.
__global__ void rope_table(RopeTable p) {
    const Index pairs = p.table.columns / 2;
    const Index token = grid_thread() / pairs;
    const Index pair = grid_thread() % pairs;
    if (token < p.table.rows) {
        const double angle = p.positions[token] * p.frequencies[pair];
        auto* cosine = reinterpret_cast<float*>(p.table.at(token, pair).data);
        cosine[0] = static_cast<float>(p.magnitude * cos(angle));
        cosine[pairs] = static_cast<float>(p.magnitude * sin(angle));
    }
}

__global__ void rope(Rope p) {
    const Index pairs = p.x.columns / 2;
    if (const Place here(p.x.rows, pairs); here.exists) {
        const Index at = here.row * p.x.stride + here.column;
        const Address angles = p.table + (here.row / p.heads * p.x.columns + here.column);
        const Vector cosine = load(angles, here.count);
        const Vector sine = load(angles + pairs, here.count);
        const Vector a = load(p.x.values + at, here.count);
        const Vector b = load(p.x.values + (at + pairs), here.count);
        const float turn = p.inverse ? -1.0F : 1.0F;
        store(p.y + at, vector_of([&](int i) { return a[i] * cosine[i] - b[i] * turn * sine[i]; }), here.count);
        store(p.y + (at + pairs), vector_of([&](int i) { return b[i] * cosine[i] + a[i] * turn * sine[i]; }),
              here.count);
    }
}

} // namespace

template <>
void enqueue(const Pointwise& arguments, cudaStream_t stream) {
    launch(pointwise, vector_grid(arguments.x.rows, arguments.x.columns), stream, arguments);
}

template <>
void enqueue(const Scale& arguments, cudaStream_t stream) {
    launch(scale, vector_grid(1, arguments.count), stream, arguments);
}

template <>
void enqueue(const SoftCap& arguments, cudaStream_t stream) {
    launch(soft_cap, vector_grid(1, arguments.count), stream, arguments);
}

template <>
void enqueue(const Gate& arguments, cudaStream_t stream) {
    launch(gate, vector_grid(1, arguments.count), stream, arguments);
}

template <>
void enqueue(const GateBackward& arguments, cudaStream_t stream) {
    launch(gate_backward, vector_grid(1, arguments.count), stream, arguments);
}

template <>
void enqueue(const Dropout& arguments, cudaStream_t stream) {
    launch(dropout, vector_grid(arguments.x.rows, arguments.x.columns), stream, arguments);
}

template <>
void enqueue(const RopeTable& arguments, cudaStream_t stream) {
    const Index angles = arguments.table.rows * arguments.table.columns / 2;
    launch(rope_table, {ceil_div(angles, block_threads)}, stream, arguments);
}

template <>
void enqueue(const Rope& arguments, cudaStream_t stream) {
    launch(rope, vector_grid(arguments.x.rows, arguments.x.columns / 2), stream, arguments);
}

} // namespace vernier::kernels::cuda
