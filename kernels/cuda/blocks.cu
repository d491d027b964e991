#include "kernels/cuda/elements.h"

namespace vernier::kernels::cuda {
namespace {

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
