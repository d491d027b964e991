#pragma once

#include "engine/core/index.h"

#include <compare>

namespace vernier {

/// Which operands of a product are read transposed.
struct Transposes {
    bool a = false;
    bool b = false;

    auto operator<=>(const Transposes&) const = default;
};

/// An m x k matrix times a k x n one, or `batch` of those.
struct ProductShape {
    Index m = 1;
    Index n = 1;
    Index k = 1;
    Transposes transposes;
    Index batch = 1;

    [[nodiscard]] double flops() const {
        return 2.0 * static_cast<double>(batch) * static_cast<double>(m) * static_cast<double>(n) *
               static_cast<double>(k);
    }

    auto operator<=>(const ProductShape&) const = default;
};

} // namespace vernier
