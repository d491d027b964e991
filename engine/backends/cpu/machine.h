#pragma once

#include "engine/core/index.h"
#include "kernels/cpu/dispatch.h"

#include <array>
#include <optional>
#include <string_view>

namespace vernier::cpu {

/// Who multiplies matrices.
enum class Provider : std::uint8_t {
    Packed,
    Cblas,
    Native,     ///< The packed GEMM, with the processor's own instructions for products in bf16.
    Accelerate, ///< Apple's CBLAS. Cblas is OpenBLAS.
};
constexpr std::array<std::string_view, 4> provider_names{"packed", "cblas", "native", "accelerate"};
constexpr bool is_cblas(Provider provider) {
    return provider == Provider::Cblas || provider == Provider::Accelerate;
}

/// How threads share the result of a product.
enum class Split : std::uint8_t {
    Even, ///< A block each, on the grid that is predicted to finish first.
    Rows,
    Columns,
    Fine, ///< Several blocks each, so that a slow core takes fewer.
};

/// What a plan for the CPU depends on. Tuning can set all but the first two for each node.
struct Machine {
    const kernels::InstructionSet* isa;
    Index threads;
    Provider provider;
    Split split = Split::Even;
    kernels::Blocking blocking;
    Index strip = 96;           ///< Of attention's queries.
    std::optional<Index> chunk; ///< Of the loss's rows.
};

} // namespace vernier::cpu
