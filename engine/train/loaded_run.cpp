#include "engine/train/loaded_run.h"

#include "engine/core/platform.h"
#include "engine/formats/digest.h"
#include "engine/formats/gpu_file.h"
#include "engine/formats/run_layout.h"
#include "engine/options/option_table.h"
#include "engine/train/post_mortem.h"
#include "engine/train/reference.h"
#include "engine/train/together.h"
#include "engine/train/training_state.h"

#include <algorithm>

namespace vernier {
namespace {

/// A run on a GPU records it, so that its plan can be made again on any machine.
RunOptions recorded(const PlanReport& report) {
    RunOptions options = report.options;
    if (const std::optional<Gpu>& gpu = report.plan->device.gpu) {
        options.target = *gpu;
    }
    return options;
}

/// Those that may differ say where things lie, or how one machine goes about its share.
std::string options_that_bind(const RunOptions& options) {
    std::string text;
    for (const OptionSpec& spec : option_table()) {
        const bool is_local = spec.may_name_a_path() || spec.is_in({OptionGroup::Device}) || spec.key == "budget";
        text += (is_local && spec.key != "policy" ? "" : spec.text(options)) + "\n";
    }
    return text;
}

/// Ranks on several machines each read their own files and choose for their own hardware.
void require_same_run(PreparedRun& run, Communicator& group) {
    if (group.ranks() == 1) {
        return;
    }
    const std::string_view files = "every machine needs the same files under the same names";
    const RunOptions& options = run.planned.report.options;
    require_alike(group, "their device", options.device, "give --device, and a GPU for each rank");
    require_alike(group, "their data", run.workload.data.digest, files);
    require_alike(
        group, "their model",
        Digest().add(run.workload.model->config_json().dump()).add(sample_of_weights(*run.workload.model)).finish(),
        files);
    const BatchShape& shape = run.planned.report.shape;
    require_alike(group, "the size of a micro-batch", std::to_string(shape.is_ragged() ? shape.tokens : shape.rows),
                  "give a --budget that all can meet");
    require_alike(group, "their options", options_that_bind(options), "give them all the same");
}

ExportOptions export_options(PreparedRun& run, const RunInputs& inputs) {
    const SavingConfig& config = run.workload.config.saving;
    ExportOptions saving{.format = config.is_adapter ? ExportFormat::Peft : ExportFormat::Transformers,
                         .dtype = config.dtype,
                         .shard_bytes = config.shard_bytes,
                         .companions =
                             inputs.companions_to_save(run.workload.model->files(), run.workload.config.recorded),
                         .may_replace = true};
    if (!config
             .is_adapter) { // Frozen weights are saved from the model's files, which may have been written over since.
        saving.check = [&](const fs::path& /*staged*/) { inputs.require_same_model(run.workload); };
    }
    return saving;
}

/// By more than the losses of one model differ between two steps.
bool is_clearly_lower(double loss, double other) {
    return other - loss > 0.01 + 0.01 * loss;
}

/// Null if it has them only in fp8.
const StoredTensor* weights_in(const StoredTensors& checkpoint, const std::string& name) {
    const auto master = checkpoint.find(name + suffix::master);
    const auto found = master != checkpoint.end() ? master : checkpoint.find(name);
    return found == checkpoint.end() ? nullptr : &found->second;
}

bool has_all_weights(const StoredTensors& checkpoint, const TrainingState& state) {
    return std::ranges::all_of(state.tensors(), [&](const TrainingState::Tensor& tensor) {
        return tensor.role != Role::Parameter || weights_in(checkpoint, tensor.name) != nullptr;
    });
}

} // namespace

LoadedRun::LoadedRun(PreparedRun& run, const RunInputs& inputs, TrainMonitor& monitor, Communicator& group)
    : run_(&run), monitor_(&monitor), group_(&group) {
    require_same_run(run, group);
    std::unique_ptr<Device> device;
    together(group, [&] {
        saving_ = group.leads() ? export_options(run, inputs) : ExportOptions{};
        device = run.workload.config.device.open(monitor);
    });
    device->join(group);
    together(group,
             [&] { loaded_ = std::make_unique<LoadedModel>(run.workload, run.planned, std::move(device), monitor); });
}

TrainResult LoadedRun::finish(const std::optional<Checkpoint>& start) {
    const RunOptions& options = run_->planned.report.options;
    together(*group_, [&] { load_reference(*run_->workload.objective, options.out); });
    measure_reference(*run_, *loaded_, run_->schedule.steps, *monitor_, *group_);
    together(*group_, [&] {
        if (start) {
            restore_tensors((*loaded_)[0], start->tensors(), *monitor_);
        }
    });
    together(*group_, [&] {
        if (group_->leads()) {
            writer_ = std::make_unique<RunWriter>(recorded(run_->planned.report), start ? start->logs : LogSizes{},
                                                  *monitor_);
            save_reference(*run_->workload.objective, options.out);
        }
    });
    monitor_->began(options.out, start ? start->step() : 0);
    const TrainingState state((*loaded_)[0], *group_);
    auto loop = std::make_unique<TrainingLoop>(*run_, *loaded_, state, writer_.get(), start, *monitor_, *group_);
    TrainingLoop::Outcome outcome = loop->run();
    outcome.result.model =
        run_->workload.config.saving.is_adapter ? adapter_folder(options.out) : model_folder(options.out);
    saving_.base = options.model;
    if (outcome.divergence) {
        loop.reset(); // It holds on to the device, which the post-mortem frees.
        state.lead([&] { throw explain(state, outcome); });
    }
    try {
        state.lead([&] { save(state, outcome.result); });
    } catch (const Error& /*is_thrown_on_every_rank*/) {
        loop->rescue();
        throw;
    }
    return outcome.result;
}

/// A master may be on another rank.
WeightSource LoadedRun::weights_of(const TrainingState& state) const {
    const WeightSource own =
        trained_weights((*loaded_)[0], initial_weights(*run_->workload.model, run_->workload.config.seed,
                                                       run_->workload.config.plan.sparsity));
    return [own, &state](const ParameterSpec& spec) {
        const auto master =
            std::ranges::find(state.tensors(), spec.name + suffix::master, &TrainingState::Tensor::name);
        return master != state.tensors().end() ? state.elements(*master) : own(spec);
    };
}

WeightSource LoadedRun::weights_to_keep(const TrainingState& state, TrainResult& result) const {
    const RunConfig& config = run_->workload.config;
    const std::optional<Checkpoint> best = best_of(Checkpoints(config.loop.out).list());
    const double lowest = best ? best->state.result.validation_loss.value_or(HUGE_VAL) : HUGE_VAL;
    if (!best || !result.validation_loss || !is_clearly_lower(lowest, *result.validation_loss)) {
        return weights_of(state);
    }
    try {
        best->verify();
        const auto tensors = std::make_shared<const StoredTensors>(open_safetensors(best->tensors()));
        if (config.saving.keeps_best && has_all_weights(*tensors, state)) {
            result.kept = {best->step(), lowest, 0, best->state.result.validation_metrics};
            return [tensors, frozen = weights_of(state)](const ParameterSpec& spec) -> BlockSource {
                const StoredTensor* trained = weights_in(*tensors, spec.name);
                return trained != nullptr ? std::bind_front(&StoredTensor::read, trained) : frozen(spec);
            };
        }
        monitor_->warn(fmt::format("the last step is saved, but at step {} the validation loss was lower, {:.4f}; "
                                   "`export --checkpoint best` gives that one",
                                   best->step(), lowest));
    } catch (const Error& damage) {
        monitor_->warn(fmt::format("{}; the last step is saved in place of this best checkpoint", damage.what()));
    }
    return weights_of(state);
}

void LoadedRun::save(const TrainingState& state, TrainResult& result) {
    if (result.steps > 0 && result.skipped_steps == result.steps) {
        monitor_->warn("every step was skipped, so the weights have not changed");
    }
    export_model(*run_->workload.model, weights_to_keep(state, result), result.model, saving_, *monitor_);
    if (const std::optional<double> last = result.saved_validation_loss();
        last && result.first_validation_loss && is_clearly_lower(*result.first_validation_loss, *last)) {
        monitor_->warn(fmt::format("training has raised the validation loss. The likeliest cause is a learning rate, "
                                   "--lr {:g}, or a number of epochs, {:.3g}, that is too high for this data",
                                   run_->schedule.lr, run_->schedule.epochs));
    }
    if (are_both_answers_falling(result.saved_metrics())) {
        monitor_->warn(std::string(falling_answers_warning));
    }
    // The process's peak may be an earlier workload's. A step allocates nothing, so what is resident now is then this
    // run's.
    const Index peak = peak_resident_memory() > run_->earlier_peak ? peak_resident_memory() : resident_memory();
    writer_->record_end(run_->planned.report.process_bytes, peak, result, run_->schedule.steps);
    monitor_->measured(peak);
}

Error LoadedRun::explain(const TrainingState& state, TrainingLoop::Outcome& outcome) {
    const fs::path& folder = outcome.result.model;
    if (path_exists(folder)) { // What diverged is no successor to it.
        const fs::path kept = unused_name(folder.string() + ".previous");
        link_or_copy(folder, kept);
        monitor_->warn(fmt::format("what the run had saved before it was resumed is kept as {}", kept.string()));
    }
    save_reference(*run_->workload.objective, run_->planned.report.options.out);
    PostMortem post_mortem(run_->planned.report.options, std::move(outcome.divergence).value_or(Divergence{}),
                           *monitor_);
    post_mortem.save(*run_->workload.model, weights_of(state), folder, saving_);
    loaded_.reset();
    return post_mortem.conclude(run_->planned.report, *writer_);
}

} // namespace vernier
