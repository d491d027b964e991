#include "engine/train/open_workload.h"

#include "engine/backends/registry.h"
#include "engine/core/platform.h"
#include "engine/core/units.h"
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

/// Why its device cannot run a workload, even with every saving, if it cannot.
std::optional<std::string> why_beyond(const Workload& workload, const Monitor& monitor) {
    QuietMonitor quiet(monitor);
    try {
        const Index least =
            size_of_plans({workload.request.trains ? Purpose::Train : Purpose::Evaluate})(Planner(workload, quiet));
        const Index room = workload.config.device.memory();
        return least <= room ? std::nullopt
                             : std::optional(fmt::format("there the job needs at least {} (predicted), and can have {}",
                                                         format_bytes(least), format_bytes(room)));
    } catch (const Error& refusal) {
        monitor.throw_if_stopped();
        return refusal.what();
    }
}

} // namespace

Workload open_workload(const RunOptions& options, Monitor& monitor, const WorkloadRequest& request) {
    const DeviceOptions device = device_options_of(options);
    const Backend& backend = choose_backend(options.device, device, monitor);
    const Backend& cpu = find_backend("cpu");
    {
        Workload workload = resolve_workload(options, backend, registered_objectives(), request, monitor);
        // Beside a GPU without tensor cores the CPU is not far behind, so it takes a job that no saving fits there.
        const DeviceSpec& spec = workload.target->spec();
        const bool may_yield =
            options.device == "auto" && spec.gpu && !spec.has_bf16_tensor_cores() && cpu.takes(device);
        const std::optional<std::string> reason = may_yield ? why_beyond(workload, monitor) : std::nullopt;
        if (!reason) {
            return workload;
        }
        monitor.note(fmt::format("using the CPU and not the GPU: {}", *reason));
    }
    return resolve_workload(options, cpu, registered_objectives(), request, monitor);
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
