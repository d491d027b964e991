#pragma once

#include "engine/cost/device_spec.h"

#include <array>

namespace vernier {

/// What a device's GEMM makes of a product's extents and of its operands' layouts. It is a model for weighing those
/// against each other, and its unit of time is one multiply-add.
struct Tiling {
    ProductShape tile;        ///< Work is done in whole ones.
    Index row_multiple = 1;   ///< The elements of a stored row are best a multiple of this.
    double odd_rows_cost = 1; ///< A factor on the whole, if those of some matrix are not.
    // Of copying an element first, if its operand is read as it is or transposed.
    std::array<double, 2> a_copy{};
    std::array<double, 2> b_copy{};
    Index panel_width = 0; ///< If not 0, a b that is stored in panels this wide needs no copy.
    Index thin = 0;        ///< Nor does either operand of a^T b, if the result is no more than this on one side.

    /// `input` is as in Arithmetic.
    Tiling(const DeviceSpec& device, DType input);

    [[nodiscard]] double cost(const ProductShape& shape, bool b_in_panels = false) const;
    /// With each extent that runs along a stored row made a multiple of `row_multiple`.
    [[nodiscard]] ProductShape padded(ProductShape shape) const;
};

} // namespace vernier
