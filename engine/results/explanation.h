#pragma once

#include "engine/runtime/plan.h"

namespace vernier {

/// Replaces a layer's number in a module's path with a star.
std::string in_any_layer(std::string name);

/// The activations and workspaces at a step, largest first.
std::vector<const Slot*> live_at(const Plan& plan, Index step);

/// Why a plan's activations take the memory that they do. All of it is predicted.
struct Explanation {
    /// The steps that repeat one op of one module, in any layer.
    struct Repeated {
        std::string name; ///< "transformer.h.*.mlp.c_fc:fused_matmul"
        Index steps = 0;
        Index bytes = 0; ///< That they write.
        double flops = 0;
    };

    explicit Explanation(const Plan& plan, const Load& load = {});

    Index peak_step = 0;
    std::string peak_name;         ///< That step's module and op.
    std::vector<const Slot*> live; ///< At that step.
    Index unshared_bytes = 0;      ///< If every one of them in the plan had a place of its own.
    std::vector<Repeated> repeated;
    double repeated_flops = 0;
    double repeated_share = 0; ///< The time that those steps add to the rest, by Plan::nominal_seconds().
};

} // namespace vernier
