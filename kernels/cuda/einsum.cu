// Kernels that are told by tables which elements to read: einsums that are no matrix product, and formulas.

#include "kernels/cuda/math.h"
#include "kernels/cuda/vector.h"

namespace vernier::kernels::cuda {
namespace {

__device__ float element(const Address& from, Index at) {
    return load(from + at, 1)[0];
}

/// Unlike Max, it keeps a NaN.
struct Combined {
    Combine how;

    __device__ float operator()(float total, float x) const {
        return how != Combine::Max ? total + x : (x > total || is_nan(x) ? x : total);
    }
};

__device__ float term_of(const Einsum& p, Index a, Index b, float own) {
    const float x = element(p.a, a);
    const float y = p.b ? element(p.b, b) : 1;
    return p.combine == Combine::Matches ? (x == own ? y : 0) : x * y;
}

/// A thread for each element of the output, or a block for each if their sums are long.
__global__ void einsum(Einsum p) {
    const Terms& all = p.terms;
    const Index kept_lanes = all.lane.out != 0 ? all.lane.extent : 1;
    const Index index = p.shares_sums ? block() : grid_thread();
    if (index >= p.elements) {
        return;
    }
    const Index place = index / kept_lanes;
    const TermRange range = all.ranges[place % all.range_count];
    const Offsets at = offsets_at(all.kept, all.kept_count, place / all.range_count);
    const Index out = at.out + range.out + index % kept_lanes;
    const float own = p.own ? element(p.own, out) : 0;

    const Index summed_lanes = all.lane.extent / kept_lanes;
    const Index listed = range.end - range.first;
    const Combined combined{p.combine};
    float total = p.combine == Combine::Max ? -INFINITY : 0;
    for (Index i = p.shares_sums ? thread() : 0; i < all.sums * all.run.extent * listed * summed_lanes;
         i += p.shares_sums ? threads() : 1) {
        const Index along = index % kept_lanes + i % summed_lanes;
        const Term term = all.terms[range.first + i / summed_lanes % listed];
        const Index turn = i / summed_lanes / listed;
        const Index step = turn % all.run.extent;
        const Offsets from = offsets_at(all.summed, all.summed_count, turn / all.run.extent);
        total = combined(total, term_of(p, at.a + from.a + term.a + step * all.run.a + along * all.lane.a,
                                        at.b + from.b + term.b + step * all.run.b + along * all.lane.b, own));
    }
    total = p.shares_sums ? across_block(total, combined) : total;
    if (!p.shares_sums || thread() == 0) {
        store(p.out + out, Vector{{p.dividend ? element(p.dividend, out) / total : total * p.scale}}, 1);
    }
}

__device__ float read(const MapInput& input, Index index) {
    const Index at = offsets_at(input.loops, input.loop_count, index).a;
    return input.is_integer ? static_cast<float>(reinterpret_cast<const std::int32_t*>(input.values.data)[at])
                            : element(input.values, at);
}

__device__ float computed(const Instruction& step, float a, float b, float c) {
    switch (step.code) {
    case Code::Exp:
        return expf(a);
    case Code::Log:
        return logf(a);
    case Code::Sqrt:
        return sqrtf(a);
    case Code::Tanh:
        return tanhf(a);
    case Code::Sigmoid:
        return sigmoid(a);
    case Code::Activate:
        return evaluate(step.activation, a).value;
    case Code::Slope:
        return evaluate(step.activation, a).slope;
    case Code::Add:
        return a + b;
    case Code::Subtract:
        return a - b;
    case Code::Multiply:
        return a * b;
    case Code::Divide:
        return a / b;
    case Code::Greater:
        return a > b ? 1 : 0;
    case Code::Equal:
        return a == b ? 1 : 0;
    case Code::Select:
        return a != 0 ? b : c;
    default:
        return a;
    }
}

/// Every thread runs the same instructions, so no warp diverges.
__global__ void map(Map p) {
    if (grid_thread() >= p.elements) {
        return;
    }
    float results[most_instructions];
    float last = 0;
    for (Index i = 0; i < p.length; results[i++] = last) {
        const Instruction step = p.program[i];
        if (step.code == Code::Input) {
            last = read(p.inputs[step.a], grid_thread());
        } else {
            last = step.code == Code::Constant ? step.constant
                                               : computed(step, results[step.a], results[step.b], results[step.c]);
        }
    }
    store(p.out + grid_thread(), Vector{{last}}, 1);
}

} // namespace

template <>
void enqueue(const Einsum& arguments, cudaStream_t stream) {
    const Grid grid = arguments.shares_sums ? Grid{arguments.elements, block_threads, reduction_bytes}
                                            : Grid{ceil_div(arguments.elements, block_threads)};
    launch(einsum, grid, stream, arguments);
}

template <>
void enqueue(const Map& arguments, cudaStream_t stream) {
    launch(map, {ceil_div(arguments.elements, block_threads)}, stream, arguments);
}

} // namespace vernier::kernels::cuda
