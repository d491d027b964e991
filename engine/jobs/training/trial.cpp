#include "engine/jobs/training/trial.h"

#include "engine/jobs/planning/fitting.h"
#include "engine/runtime/transfer.h"

namespace vernier {
namespace {

PlanPtr trial_plan(const Job& job, Policy policy) {
    policy.keeps_twins = true; // There are no masters to cast them from, and what the passes read is the same.
    const TrainingRecipe recipe{.accumulate = job.options().rows_per_rank() > job.options().batch, .updates = false};
    const Planner planner = [&](const Savings& savings) {
        return std::vector{job.compile_for(Purpose::Train, policy, recipe, savings)};
    };
    const PlanReport report = fit(job, planner, job.budget()).report;
    job.require_fit(report);
    return report.plan;
}

LoadedModel load(Job& job, Policy policy, const Monitor& monitor) {
    QuietMonitor quietly(monitor);
    return {job, {trial_plan(job, std::move(policy))}, quietly};
}

} // namespace

Trial::Trial(Job& job, Policy policy, Monitor& monitor)
    : monitor_(&monitor), loaded_(load(job, std::move(policy), monitor)), trainer_(loaded_[0], job.options().seed) {}

StepEvent Trial::run(Index step, std::span<const Row> rows, Probes* probes) {
    const StepEvent event = trainer_.settled_step(step, rows, *monitor_, probes);
    loss_scale_ = event.loss_scale;
    return event;
}

void Trial::read_gradients(const std::function<void(std::span<const float>)>& visit) {
    for (const Output& output : executable().plan().graph.outputs()) {
        if (output.name.ends_with(suffix::gradient)) {
            read_in_blocks(executable(), output.value, DType::F32, 1 / loss_scale_,
                           [&](std::span<const std::byte> bytes) {
                               visit({reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float)});
                           });
        }
    }
}

} // namespace vernier
