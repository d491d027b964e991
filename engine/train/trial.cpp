#include "engine/train/trial.h"

#include "engine/planner/fitting.h"
#include "engine/runtime/transfer.h"

namespace vernier {
namespace {

LoadedModel load_trial(const Workload& workload, const Policy& policy, Monitor& monitor) {
    Planner planner = Planner(workload, monitor).with_policy(policy);
    planner.config.recipe = {.updates = false};
    planner.config.tuning = {};
    const PlanSet set = fit(planner, {Purpose::Train}, workload.config.device.memory());
    require_fit(set.report, workload.model->config_path());
    return {workload, set, monitor};
}

} // namespace

Trial::Trial(const Workload& workload, const Policy& policy, Monitor& monitor)
    : quiet_(monitor), loaded_(load_trial(workload, policy, quiet_)), trainer_(loaded_[0], workload.config.seed) {}

StepEvent Trial::run(Index step, std::span<const Row> rows, Probes* probes) {
    StepEvent event = trainer_.settled_step(step, rows, quiet_, probes);
    loss_scale_ = event.loss_scale;
    return event;
}

void Trial::read_gradients(const std::function<void(std::span<const float>)>& visit) {
    for (const TrainedParameter& each : trained_parameters(executable().plan().graph)) {
        read_in_blocks(executable(), each.gradient, DType::F32, 1 / loss_scale_, [&](std::span<const std::byte> bytes) {
            visit({reinterpret_cast<const float*>(bytes.data()), bytes.size() / sizeof(float)});
        });
    }
}

} // namespace vernier
