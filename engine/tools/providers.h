#pragma once

#include "engine/backends/backend.h"

#include <algorithm>

namespace vernier {

/// The values of --gemm that a backend has. One that has no choice has one empty value.
inline std::vector<std::string> providers_of(const Backend& backend) {
    std::vector<std::string> names;
    for (const Variant& variant : backend.variants()) {
        const bool is_foreign =
            variant.options.gemm == "accelerate" && variant.unavailable; // Only a Mac could have it.
        if (!is_foreign && std::ranges::count(names, variant.options.gemm) == 0) {
            names.push_back(variant.options.gemm);
        }
    }
    return names;
}

} // namespace vernier
