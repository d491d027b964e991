#pragma once

#include "engine/data/micro_batch.h"
#include "engine/options/options.h"
#include "engine/runtime/plan.h"

namespace vernier {

/// Replaces a layer's number in a module's path with a star.
std::string in_any_layer(std::string name);

/// The activations and workspaces at a step, largest first.
std::vector<const Slot*> live_at(const Plan& plan, Index step);

/// Why a plan's activations take the memory that they do. All of it is predicted.
struct Explanation {
    /// The steps that repeat one op of one module, in any layer.
    struct Recomputed {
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
    std::vector<Recomputed> recomputed;
    double recomputed_flops = 0;
    double recomputed_share = 0; ///< The time that those steps add to the rest, by Plan::nominal_seconds().
};

/// A change of options with which a plan would fit.
struct Suggestion {
    std::string flags; ///< "--lora 8 --frozen-dtype bf16"
    Index needed_bytes = 0;
    std::map<std::string, std::string> changes; ///< The same, by the options' keys.
};

/// A plan, with what a reader needs to judge it. Plain values, safe to hand to another thread.
struct PlanReport {
    RunOptions options; ///< Resolved.
    std::string family;
    Index parameters = 0;
    Index trained_parameters = 0; ///< Those with a gradient, adapters included.
    double usual_lr = 0;          ///< What a run would choose.

    PlanPtr plan;
    BatchShape shape;
    std::optional<RowLengths> lengths; ///< Of the data, if the plan is ragged.
    Load load;
    bool has_smaller_micro_batches = false; ///< Than it would have with memory to spare.

    Index process_bytes = 0;             ///< The predicted peak resident size of `vernier` running it.
    Index device_bytes = 0;              ///< The predicted peak on its GPU, if that has memory of its own.
    Index budget_bytes = 0;              ///< --budget, or the memory that was available if that is less.
    std::optional<Index> smallest_bytes; ///< If nothing fits, the least that would.
    std::vector<Suggestion> suggestions; ///< And the changes that would.

    /// What a budget bounds: the GPU, or else the process.
    [[nodiscard]] Index needed_bytes() const { return device_bytes > 0 ? device_bytes : process_bytes; }
    [[nodiscard]] bool fits() const { return needed_bytes() <= budget_bytes; }

    /// What it does to fit, to follow "it". Empty if nothing.
    [[nodiscard]] std::string describe_savings() const;
    /// A line for each suggestion, after one that introduces them or says that there is none.
    [[nodiscard]] std::string describe_suggestions() const;
    /// "4 x 256 tokens", "4 rows of 120 tokens on average, unpadded", or for a network "4 examples".
    [[nodiscard]] std::string describe_rows(Index rows) const;
    /// "each of 4 ranks: ", to go before a device. Empty for one.
    [[nodiscard]] std::string describe_ranks() const;
    /// "llama with 134,515,008 parameters", and how many are trained if not all.
    [[nodiscard]] std::string describe_model() const;
    /// "the policy bf16-mixed (its arithmetic is emulated)", and whether it is tuned.
    [[nodiscard]] std::string describe_policy() const;
};

struct StepPrediction {
    enum class Source : std::uint8_t { Calibration, DataSheet };

    double seconds = 0;
    Source source = Source::Calibration;
};

} // namespace vernier
