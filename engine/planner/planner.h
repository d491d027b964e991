#pragma once

#include "engine/compile/compile.h"
#include "engine/planner/resolve.h"
#include "engine/results/plan_report.h"

namespace vernier {

/// What plans give up to take less memory.
struct Savings {
    std::optional<Index> micro_batch; ///< A size, as BatchConfig has them.
    std::optional<Index> loss_rows;
    std::optional<Index> activation_bytes; ///< To recompute down to.
};

/// The plans that one command runs, which share their weights and take turns with one set of arenas.
struct PlanSet {
    std::vector<PlanPtr> plans;
    std::vector<BatchShape> shapes; ///< One for each.
    PlanReport report;              ///< On the first, with the memory of all.
};

/// Model x Objective x Policy x Target -> PlanSet. It needs neither weights nor a device, and stops on request.
class Planner {
public:
    /// Both must outlive it.
    Planner(const Workload& workload, const Monitor& monitor)
        : config(workload.config.plan), batch(workload.config.batch), workload_(&workload), monitor_(&monitor) {}

    // The workload's, which a caller may change to plan a variant.
    PlanConfig config;
    BatchConfig batch;

    [[nodiscard]] const Workload& workload() const { return *workload_; }
    /// A tuning is for one policy, so under another there is none.
    [[nodiscard]] Planner with_policy(const Policy& policy) const;

    /// A plan for each purpose but Purpose::Generate. Those for training are tuned.
    [[nodiscard]] PlanSet compile(const std::vector<Purpose>& purposes, const Savings& savings = {}) const;
    /// Any graph of the model, with no training. An Error in building or compiling it names the policy or the config.
    [[nodiscard]] PlanPtr compile_graph(const std::function<Graph()>& build) const;
    /// With a report on plans that were made otherwise.
    [[nodiscard]] PlanSet gather(std::vector<PlanPtr> plans, std::vector<BatchShape> shapes) const;

    /// Warns of each rule and pin that matches nothing in the model, of types that ill suit the optimizer, and of a
    /// --tuning that is for other kernels.
    void check_policy(const Plan& plan, Monitor& monitor) const;

private:
    [[nodiscard]] CompileOptions compile_options(bool trains) const;
    [[nodiscard]] PlanPtr compile_as(const std::function<Graph()>& build, const CompileOptions& how) const;

    const Workload* workload_;
    const Monitor* monitor_;
};

} // namespace vernier
