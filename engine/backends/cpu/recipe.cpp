#include "engine/backends/cpu/recipe.h"

#include "engine/core/error.h"

#include <cstring>

namespace vernier::cpu {

kernels::Format kernel_format(DType dtype) {
    switch (dtype) {
    case DType::F32:
    case DType::I32: // Only its size matters.
        return kernels::Format::F32;
    case DType::TF32:
        return kernels::Format::TF32;
    case DType::BF16:
        return kernels::Format::BF16;
    case DType::F16:
        return kernels::Format::F16;
    case DType::E4M3:
        return kernels::Format::E4M3;
    case DType::E5M2:
        return kernels::Format::E5M2;
    case DType::F64:
        break;
    }
    internal_fault("the CPU's kernels have no fp64");
}

kernels::Format input_rounding(const Arithmetic& arithmetic, DType dtype) {
    return kernel_format(arithmetic.rounding_of(dtype).value_or(DType::F32));
}

void clear(kernels::Output to, Index count) {
    std::memset(to.data, 0, count * size_of(to.format));
}

} // namespace vernier::cpu
