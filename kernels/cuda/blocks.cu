#include "kernels/common/blocks.h"
#include "kernels/cuda/vector.h"

namespace vernier::kernels::cuda {
namespace {

struct OneLane {
    __device__ static int bytes(const std::uint8_t* from) { return *from; }
    __device__ static int signed_bytes(const std::uint8_t* from) { return static_cast<std::int8_t>(*from); }
    __device__ static int fifth_bits(const std::uint8_t* from, Index i) { return (from[i / 8] >> (i % 8) & 1) << 4; }
    __device__ static float half(const std::uint8_t* from) { return from_fp16(from[0] | from[1] << 8U); }
    __device__ static float on_grid(int level, int centre, float scale, float offset, bool /*few*/) {
        return scale * static_cast<float>(level - centre) + offset;
    }
};

template <Format Kind>
__global__ void dequantize(Dequantize p) {
    if (const Place here(p.to.rows, p.to.columns); here.exists) {
        const Index row = p.ids != nullptr ? p.ids[here.row] : p.first_row + here.row;
        const Index at = row * p.from.stride + p.first_column + here.column;
        const auto* block =
            reinterpret_cast<const std::uint8_t*>(p.from.values.data) + at / block_length<Kind> * block_bytes<Kind>;
        const Vector weights =
            vector_of([&](int i) { return weights_at<Kind, OneLane>(block, at % block_length<Kind> + i); });
        store(p.to.at(here.row, here.column), weights, here.count);
    }
}

} // namespace

template <>
void enqueue(const Dequantize& arguments, cudaStream_t stream) {
    with_block_format(arguments.from.values.format, [&]<Format Kind>() {
        launch(dequantize<Kind>, vector_grid(arguments.to.rows, arguments.to.columns), stream, arguments);
    });
}

} // namespace vernier::kernels::cuda
