#include "engine/train/open_workload.h"

#include "engine/core/platform.h"
#include "engine/formats/run_layout.h"
#include "engine/planner/fitting.h"
#include "engine/train/objectives/objectives.h"
#include "engine/train/run_inputs.h"
#include "engine/train/trusted_device.h"

namespace vernier {
namespace {

void check_adapters_base(const Workload& workload, Monitor& monitor) {
    const RunOptions& options = workload.config.recorded;
    const fs::path run = fs::path(options.adapter).parent_path();
    if (options.adapter != adapter_folder(run)) {
        return;
    }
    if (const std::optional<RunInputs> inputs = RunInputs::load(run);
        inputs && inputs->model_digest != model_digest(workload)) {
        const std::string fault = fmt::format("{}: these are not the config and the weights that {} was trained on",
                                              options.model, options.adapter);
        if (workload.model->files().is_adapters_base()) {
            throw bad_input("{}; give those as MODEL, and the adapter as --adapter", fault);
        }
        monitor.warn(fault);
    }
}

PlanSet fitting_plans(const Planner& planner, const std::vector<Purpose>& purposes, const Monitor& monitor) {
    const Workload& workload = planner.workload();
    const Index budget = workload.config.device.memory();
    PlanSet set = fit(planner, purposes, budget);
    if (!set.report.fits()) {
        set.report.suggestions = suggest_changes(workload, budget, size_of_plans(purposes), monitor);
    }
    require_fit(set.report, workload.model->config_path());
    if (set.report.plan->loss_rows || set.report.has_smaller_micro_batches) {
        set.report.options.budget = budget; // These savings change the rounding, so a repeat must make them too.
    }
    return set;
}

} // namespace

Workload open_workload(const RunOptions& options, Monitor& monitor, const WorkloadRequest& request) {
    return resolve_workload(options, choose_backend(options.device, device_options_of(options), monitor),
                            registered_objectives(), request, monitor);
}

bool bind_weights(const Workload& workload, Monitor& monitor) {
    bool has_grown = false;
    for (Model* model : workload.models()) {
        const std::size_t parameters = model->parameters().size();
        model->bind_weights();
        has_grown = has_grown || model->parameters().size() != parameters;
    }
    check_adapters_base(workload, monitor);
    return has_grown;
}

PlanSet prepare(const Workload& workload, const std::vector<Purpose>& purposes, Monitor& monitor) {
    workload.config.device.require_present();
    PlanSet set = fitting_plans(Planner(workload, monitor), purposes, monitor);
    if (bind_weights(workload, monitor)) {
        set = fitting_plans(Planner(workload, monitor), purposes, monitor);
    }
    Planner(workload, monitor).check_policy(*set.report.plan, monitor);
    release_free_memory();
    return set;
}

} // namespace vernier
