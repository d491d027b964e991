#pragma once

#include "engine/ops/fusion.h"

namespace vernier::ops {

struct RegisteredOp {
    std::string_view name;
    std::string_view kind;         ///< What a precision rule calls it. Empty for an op that is no part of a model.
    FusionRule fusion = nullptr;   ///< For a fused op, the rule that introduces it.
    FusionRule trimming = nullptr; ///< One that comes first, like that which rids it of outputs nobody reads.
    /// Whether the backward pass recomputes its output whatever the budget. That suits one pass over inputs which
    /// its own gradient keeps anyway.
    bool is_always_recomputed = false;
    FusionRule late_fusion = nullptr; ///< A rule that applies once values have their types.
};

/// Every op. The compiler accepts no other, and a test demands a conformance case for each.
std::span<const RegisteredOp> registry();

/// The op must be registered.
std::string_view kind_of(const Op& op);
bool is_always_recomputed(const Op& op);

} // namespace vernier::ops
