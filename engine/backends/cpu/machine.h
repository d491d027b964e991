#pragma once

#include "engine/core/index.h"
#include "kernels/cpu/dispatch.h"

#include <array>
#include <optional>
#include <string_view>

namespace vernier::cpu {

/// Who multiplies matrices.
enum class Provider : std::uint8_t {
    Packed, ///< Vernier's GEMM, with the fastest unit for each type.
    Cblas,
    Native,     ///< The same with the processor's instructions for bf16, even where they are slower.
    Accelerate, ///< Apple's CBLAS. Cblas is OpenBLAS.
    Widened,    ///< Vernier's GEMM, which multiplies every type as fp32.
};
constexpr std::array<std::string_view, 5> provider_names{"packed", "cblas", "native", "accelerate", "widened"};
constexpr bool is_cblas(Provider provider) {
    return provider == Provider::Cblas || provider == Provider::Accelerate;
}

/// How the result of a product is cut into tasks.
enum class Split : std::uint8_t {
    Even, ///< Several blocks for each thread, so that a slow core takes fewer.
    Rows,
    Columns,
    Fine, ///< Into four times as many.
};

/// What a plan for the CPU depends on. Tuning can set all but the first two for each node.
struct Machine {
    const kernels::InstructionSet* isa;
    Index threads;
    Provider provider;
    Split split = Split::Even;
    kernels::Blocking blocking; ///< Its limits, and the unit.
    Index strip = 64;           ///< Of attention's queries.
    std::optional<Index> chunk; ///< Of the loss's rows.
    kernels::Unit integer_unit =
        kernels::Unit::Fma; ///< Takes that unit's place for weights in blocks, unless it is Fma.
};

constexpr std::string_view name_of(kernels::Unit unit) {
    return std::array{"FMA", "AVX512-BF16", "AMX", "BFMMLA", "16-bit integers", "VNNI", "AMX-INT8", "I8MM"}.at(
        static_cast<std::size_t>(unit));
}

} // namespace vernier::cpu
