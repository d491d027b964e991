#pragma once

#include "engine/jobs/options.h"
#include "engine/runtime/plan.h"

namespace vernier {

/// A plan, with what a reader needs to judge it. Plain values, safe to hand to another thread.
struct PlanReport {
    JobOptions options; ///< Resolved.
    std::string family;
    Index parameters = 0;
    PlanPtr plan;
    Index process_bytes = 0;             ///< The predicted peak resident size of `vernier` running it.
    Index budget_bytes = 0;              ///< --budget, or the memory that was available if that is less.
    Index device_bytes = 0;              ///< The predicted peak on its card, if it has one.
    Index trained_parameters = 0;        ///< Those with a gradient, adapters included.
    Index pass_rows = 0;                 ///< The batch, or fewer if that was needed to fit.
    std::optional<Index> smallest_bytes; ///< If nothing fits, the least that would.
    double usual_lr = 0;                 ///< What a run would choose.

    /// What a budget bounds: the card, or else the process.
    [[nodiscard]] Index needed_bytes() const { return device_bytes > 0 ? device_bytes : process_bytes; }
    [[nodiscard]] bool fits() const { return needed_bytes() <= budget_bytes; }
    /// In a step, on one rank.
    [[nodiscard]] Index passes() const { return ceil_div(options.rows_per_rank(), pass_rows); }
    /// What it does to fit, to follow "it". Empty if nothing.
    [[nodiscard]] std::string describe_savings() const;
    /// "4 x 256 tokens", or for a network "4 examples".
    [[nodiscard]] std::string describe_rows(Index rows) const;
    /// "each of 4 ranks: ", to go before a device. Empty for one.
    [[nodiscard]] std::string describe_ranks() const;
    /// "llama with 134,515,008 parameters", and how many are trained if not all.
    [[nodiscard]] std::string describe_model() const;
    /// "the policy bf16-mixed (its arithmetic is emulated)", and whether it is tuned.
    [[nodiscard]] std::string describe_policy() const;
};

} // namespace vernier
