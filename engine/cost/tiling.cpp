#include "engine/cost/tiling.h"

#include <algorithm>

namespace vernier {
namespace {

/// From `vernier layout --measure` with AVX-512, where odd rows cost nothing that showed: the last vector is masked.
constexpr double cpu_copy = 12;
/// Up to this, the CPU's GEMM sums outer products. `kernels::most_thin` is the figure that it goes by.
constexpr Index cpu_thin = 32;
/// Tensor cores load 16 bytes at a time, and a kernel for rows that break those up is slower. This is an allowance, and
/// has not been measured.
constexpr double tensor_core_odd_rows = 2;

} // namespace

Tiling::Tiling(const DeviceSpec& device, DType input) {
    if (!device.gpu) {
        tile.n = row_multiple = device.lanes;
        a_copy = {input == DType::F32 ? 0 : cpu_copy, 1.5 * cpu_copy};
        b_copy = {cpu_copy, cpu_copy};
        panel_width = input == DType::F32 ? device.panel_width : 0;
        thin = cpu_thin;
        return;
    }
    const Index size = input == DType::TF32 ? size_of(DType::F32) : size_of(input);
    row_multiple = device.gpu->has_mma() ? 16 / size : 4; // Other kernels load four elements at a time.
    if (input == DType::F32 || !device.gpu->flops.contains(input)) {
        return;
    }
    tile = {16, device.gpu->has_mma() ? 8 : 16, 32 / size}; // That of mma, or the usual cooperative matrix.
    odd_rows_cost = tensor_core_odd_rows;
    if (is_scaled(input)) { // fp8 tensor cores read both operands along the summed axis.
        // The multiply-adds that there is time for while one byte is read and written.
        const double copy = 2 / device.gpu->bandwidth * device.gpu->flops.at(input) / 2;
        a_copy = {0, copy};
        b_copy = {copy, 0};
    }
}

double Tiling::cost(const ProductShape& shape, bool b_in_panels) const {
    if (shape.transposes == Transposes{true, false} && std::min(shape.m, shape.n) <= thin) {
        return shape.flops() / 2;
    }
    const auto whole = [](Index extent, Index multiple) { return static_cast<double>(round_up(extent, multiple)); };
    const double m = whole(shape.m, tile.m);
    const double n = whole(shape.n, tile.n);
    const double k = whole(shape.k, tile.k);
    const double copies = m * k * a_copy.at(shape.transposes.a ? 1 : 0) +
                          (b_in_panels ? 0 : k * n * b_copy.at(shape.transposes.b ? 1 : 0));
    return static_cast<double>(shape.batch) * (m * n * k * (padded(shape) == shape ? 1 : odd_rows_cost) + copies);
}

ProductShape Tiling::padded(ProductShape shape) const {
    shape.m = round_up(shape.m, shape.transposes.a ? row_multiple : 1);
    shape.n = round_up(shape.n, row_multiple);
    shape.k = round_up(shape.k, !shape.transposes.a || shape.transposes.b ? row_multiple : 1);
    return shape;
}

} // namespace vernier
