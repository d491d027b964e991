#pragma once

#include "engine/ops/fusion.h"

namespace vernier::ops {

struct RegisteredOp {
    std::string_view name;
    FusionRule fusion = nullptr; ///< For a fused op, the rule that introduces it.
};

/// Every op. The compiler accepts no other, and a test demands a conformance case for each.
std::span<const RegisteredOp> registry();

} // namespace vernier::ops
