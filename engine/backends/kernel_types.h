#pragma once

// What the CPU's kernels and a GPU's have in common, in the engine's terms.

#include "engine/ops/activation.h"
#include "engine/runtime/target.h"
#include "kernels/common/types.h"

#include <optional>

namespace vernier {

/// The dtypes that kernels load.
std::vector<DType> kernel_dtypes();
/// Why no kernel takes these types, if that is so.
std::optional<Unsupported> refuse_types(const Op& op, const Signature& types);

kernels::Format kernel_format(DType dtype);
kernels::Activation kernel_activation(ops::Activation kind);

} // namespace vernier
