#include "engine/jobs/training/loaded_run.h"

#include "engine/core/platform.h"
#include "engine/io/card_file.h"
#include "engine/io/digest.h"
#include "engine/io/run_layout.h"
#include "engine/jobs/option_table.h"
#include "engine/jobs/training/post_mortem.h"
#include "engine/jobs/training/saved_tensors.h"
#include "engine/jobs/training/together.h"

#include <algorithm>

namespace vernier {
namespace {

/// A run on a card records it, so that its plan can be made again on any machine.
JobOptions recorded(const PlanReport& report) {
    JobOptions options = report.options;
    if (const std::optional<Card>& card = report.plan->device.card) {
        options.target = card_text(*card);
    }
    return options;
}

/// The start of each stored tensor, which tells two sets of weights apart without reading them twice.
std::string first_weights(Job& job) {
    constexpr Index sample_bytes = 256;
    Digest digest;
    for (const auto& [name, tensor] : job.model().weights()) {
        digest.add(*tensor.file, tensor.offset, std::min(tensor.bytes, sample_bytes));
    }
    return digest.finish();
}

/// Those that may differ say where things lie, or how one machine goes about its share.
std::string options_that_bind(const JobOptions& options) {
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
    const JobOptions& options = run.report.options;
    require_alike(group, "their device", options.device, "give --device, and a card for each rank");
    require_alike(group, "their data", run.job.all_data().digest, files);
    require_alike(group, "their model",
                  Digest().add(run.job.model().config_json().dump()).add(first_weights(run.job)).finish(), files);
    require_alike(group, "the rows that fit in a pass", std::to_string(run.report.pass_rows),
                  "give a --budget that all can meet");
    require_alike(group, "their options", options_that_bind(options), "give them all the same");
}

ExportOptions export_options(PreparedRun& run) {
    const JobOptions& options = run.job.options();
    std::map<std::string, std::string> companions = run.job.all_data().companions;
    companions.merge(run.job.model().files().read_companions());
    return {options.lora ? ExportFormat::Peft : ExportFormat::Transformers,
            dtype_named(options.save_dtype).value_or(DType::F32), options.shard_size, std::move(companions)};
}

} // namespace

LoadedRun::LoadedRun(PreparedRun& run, TrainMonitor& monitor, Communicator& group)
    : run_(&run), monitor_(&monitor), group_(&group) {
    require_same_run(run, group);
    std::unique_ptr<Device> device;
    together(group, [&] {
        saving_ = group.leads() ? export_options(run) : ExportOptions{};
        device = run.job.open_device();
    });
    device->join(group);
    together(group, [&] { loaded_ = std::make_unique<LoadedModel>(run.job, run.plans, std::move(device), monitor); });
}

TrainResult LoadedRun::finish(const std::optional<Checkpoint>& start) {
    const JobOptions& options = run_->report.options;
    together(*group_, [&] {
        if (start) {
            restore_tensors((*loaded_)[0], start->tensors(), *monitor_);
        }
    });
    together(*group_, [&] {
        if (group_->leads()) {
            writer_ = std::make_unique<RunWriter>(recorded(run_->report), start ? start->logs : LogSizes{}, *monitor_);
        }
    });
    monitor_->began(options.out, start ? start->step() : 0);
    const TrainingState state((*loaded_)[0], *group_);
    TrainingLoop::Outcome outcome =
        TrainingLoop(*run_, *loaded_, state, writer_.get(), start, *monitor_, *group_).run();
    outcome.result.model = options.lora ? adapter_folder(options.out) : model_folder(options.out);
    state.lead([&] { conclude(outcome, weights_of(state)); });
    return outcome.result;
}

/// A master may be on another rank.
WeightSource LoadedRun::weights_of(const TrainingState& state) const {
    const WeightSource own = trained_weights(
        (*loaded_)[0], initial_weights(run_->job.model(), run_->job.options().seed, run_->job.sparsity()));
    return [own, &state](const ParameterSpec& spec) {
        const auto master =
            std::ranges::find(state.tensors(), spec.name + suffix::master, &TrainingState::Tensor::name);
        return master != state.tensors().end() ? state.elements(*master) : own(spec);
    };
}

void LoadedRun::conclude(TrainingLoop::Outcome& outcome, const WeightSource& weights) {
    const TrainResult& result = outcome.result;
    const Model& model = run_->job.model();
    if (outcome.divergence) {
        PostMortem post_mortem(run_->report.options, std::move(*outcome.divergence), *monitor_);
        post_mortem.save(model, weights, result.model, saving_);
        loaded_.reset();
        throw post_mortem.conclude(*run_->plans.front(), *writer_);
    }
    if (result.steps > 0 && result.skipped_steps == result.steps) {
        monitor_->warn("every step was skipped, so the weights have not changed");
    }
    export_model(model, weights, result.model, saving_, *monitor_);
    const Index peak = peak_resident_memory();
    writer_->record_end(run_->report.process_bytes, peak, result.stopped);
    monitor_->measured(peak);
}

} // namespace vernier
