#include "engine/backends/kernel_types.h"

#include "engine/core/error.h"
#include "engine/ops/cast.h"
#include "engine/ops/embedding.h"
#include "engine/ops/experts.h"

#include <algorithm>

namespace vernier {

namespace {

/// A table that is looked up, or the right operand of a dense product or of a grouped one.
bool may_be_in_blocks(const Op& op, const Signature& types, Index input) {
    const std::vector<Index> operands = op.product_operands();
    const Index place = std::ranges::find(operands, input) - operands.begin();
    return op.name() == ops::Embedding(-1).name() || (op.name() == ops::GroupedMatMul(false).name() && input == 1) ||
           (place < std::ssize(operands) && place % 2 == 1 && types.inputs[input].shape.rank() == 2 &&
            !op.products(types.inputs).empty());
}

} // namespace

std::vector<DType> kernel_dtypes() {
    std::vector all{DType::F32, DType::BF16, DType::F16, DType::E4M3, DType::E5M2, DType::I32};
    std::ranges::copy(block_dtypes, std::back_inserter(all));
    return all;
}

std::optional<Unsupported> refuse_types(const Op& op, const Signature& types) {
    static const std::vector<DType> taken = kernel_dtypes();
    for (const Types* side : {&types.inputs, &types.outputs}) {
        for (const TensorType& type : *side) {
            if (std::ranges::count(taken, type.dtype) == 0) {
                return Unsupported{fmt::format("its {} kernel does not take {}", op.name(), name_of(type.dtype))};
            }
        }
    }
    for (Index i = 0; i < std::ssize(types.inputs); ++i) {
        if (is_block(types.inputs[i].dtype) && !may_be_in_blocks(op, types, i)) {
            return Unsupported{fmt::format("its {} kernel takes no weights in blocks", op.name())};
        }
    }
    if (op.name() != ops::Cast{}.name() && std::ranges::any_of(types.outputs, is_scaled, &TensorType::dtype)) {
        return Unsupported{"only its cast kernel writes fp8"};
    }
    return std::nullopt;
}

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
    default:
        ensure(is_block(dtype), "no kernel has fp64");
        return static_cast<kernels::Format>(static_cast<int>(kernels::Format::Q8_0) +
                                            (std::ranges::find(block_dtypes, dtype) - block_dtypes.begin()));
    }
}

kernels::Activation kernel_activation(ops::Activation kind) {
    switch (kind) {
    case ops::Activation::Relu:
        return kernels::Activation::Relu;
    case ops::Activation::Silu:
        return kernels::Activation::Silu;
    case ops::Activation::GeluTanh:
        return kernels::Activation::GeluTanh;
    case ops::Activation::GeluErf:
        return kernels::Activation::GeluErf;
    }
    internal_fault("unknown activation");
}

} // namespace vernier
