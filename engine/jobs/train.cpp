#include "engine/jobs/train.h"

#include "engine/core/platform.h"
#include "engine/io/card_file.h"
#include "engine/jobs/loaded_model.h"
#include "engine/jobs/post_mortem.h"
#include "engine/jobs/resumed_options.h"
#include "engine/jobs/run_folder.h"
#include "engine/jobs/run_inputs.h"
#include "engine/jobs/saved_tensors.h"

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

/// A planned run with its weights loaded.
class LoadedRun {
public:
    LoadedRun(PreparedRun& run, TrainMonitor& monitor)
        : run_(&run),
          monitor_(&monitor),
          saving_(export_options(run)),
          loaded_(std::make_unique<LoadedModel>(run.job, run.plans, monitor)) {}

    /// Takes the steps that are left after the checkpoint, or else all, and saves the model. The caller holds the lock.
    TrainResult finish(const std::optional<Checkpoint>& start) {
        const JobOptions& options = run_->report.options;
        Executable& training = (*loaded_)[0];
        if (start) {
            restore_tensors(training, start->tensors(), *monitor_);
        }
        RunWriter writer(recorded(run_->report), start ? start->logs : LogSizes{}, *monitor_);
        monitor_->began(options.out, start ? start->step() : 0);
        auto [result, divergence] = TrainingLoop(*run_, *loaded_, writer, start, *monitor_).run();

        const Model& model = run_->job.model();
        const WeightSource weights =
            trained_weights(training, initial_weights(model, options.seed, run_->job.sparsity()));
        result.model = options.lora ? adapter_folder(options.out) : model_folder(options.out);
        if (divergence) {
            PostMortem post_mortem(options, std::move(*divergence), *monitor_);
            post_mortem.save(model, weights, result.model, saving_);
            loaded_.reset();
            throw post_mortem.conclude(*run_->plans.front(), writer);
        }
        if (result.steps > 0 && result.skipped_steps == result.steps) {
            monitor_->warn("every step was skipped, so the weights have not changed");
        }
        export_model(model, weights, result.model, saving_, *monitor_);
        const Index peak = peak_resident_memory();
        writer.record_memory(run_->report.process_bytes, peak);
        monitor_->measured(peak);
        return result;
    }

private:
    static ExportOptions export_options(PreparedRun& run) {
        const JobOptions& options = run.job.options();
        std::map<std::string, std::string> companions = run.job.all_data().companions;
        companions.merge(run.job.model().files().read_companions());
        return {options.lora ? ExportFormat::Peft : ExportFormat::Transformers,
                dtype_named(options.save_dtype).value_or(DType::F32), options.shard_size, std::move(companions)};
    }

    PreparedRun* run_;
    TrainMonitor* monitor_;
    ExportOptions saving_;
    std::unique_ptr<LoadedModel> loaded_;
};

/// What the log says of a run that has saved a model.
struct SavedRun {
    TrainResult result;
    bool diverged;
};

std::optional<SavedRun> find_saved(const fs::path& run) {
    const std::optional<fs::path> saved = saved_by(run);
    if (!saved) {
        return std::nullopt;
    }
    const RunRecord record = read_run(run);
    TrainResult result{.model = absolute_path(*saved)};
    for (const RunEvent& event : record.events) {
        result.add(event);
    }
    return SavedRun{result, record.diverged()};
}

/// Resuming removes the saved model. One that is later than the checkpoint could not be had again, so it is renamed.
void keep_if_later(const TrainResult& saved, const std::optional<Checkpoint>& start, Monitor& monitor) {
    if (saved.steps <= (start ? start->step() : 0)) {
        return;
    }
    fs::path kept = fmt::format("{}-step-{}", saved.model.string(), saved.steps);
    while (path_exists(kept)) {
        kept += "-again";
    }
    rename_path(saved.model, kept);
    monitor.warn(
        fmt::format("no checkpoint has the weights of step {}, so the steps up to it are taken again; what the "
                    "run had saved is now {}",
                    saved.steps, kept.string()));
}

std::optional<Checkpoint> checkpoint_to_resume(const fs::path& run, Index steps, Monitor& monitor) {
    const Checkpoints checkpoints(run);
    if (const std::optional<fs::path> saved = saved_by(run); saved && !checkpoints.exist()) {
        throw bad_input("{}: there is no checkpoint to go on from, and starting again would replace {}; give this run "
                        "as MODEL to a new one",
                        run.string(), saved->string());
    }
    std::optional<Checkpoint> last = checkpoints.last_sound(monitor);
    if (last && last->step() > steps) {
        throw bad_input("{}: the run is at step {}, so it cannot end at step {}", run.string(), last->step(), steps);
    }
    return last;
}

} // namespace

void TrainResult::add(const RunEvent& event) {
    if (const auto* step = std::get_if<StepEvent>(&event)) {
        steps = step->step;
        skipped_steps += step->skipped() ? 1 : 0;
        tokens += step->tokens;
        seconds += step->seconds;
        loss = step->tokens > 0 ? step->loss : loss;
        held_out_loss.reset();
    } else if (const auto* held_out = std::get_if<EvalEvent>(&event)) {
        held_out_loss = held_out->loss;
        first_held_out_loss = held_out->step == 0 ? held_out_loss : first_held_out_loss;
    }
}

TrainResult train(const JobOptions& options, TrainMonitor& monitor) {
    require_data(options);
    require_vacant(options.out);
    PreparedRun run(options, monitor);
    if (options.lora && options.lr == JobOptions{}.lr) {
        monitor.warn(
            fmt::format("--lr {} suits training every weight; adapters usually need 2e-4 to 1e-3", options.lr));
    }
    run.plan();
    monitor.planned(run.report);
    const JobData& data = run.job.all_data();
    const RunInputs inputs{data.digest, model_digest(run.job), data.companions};
    LoadedRun loaded(run, monitor);

    const RunLock lock(options.out);
    require_vacant(options.out); // Another may have been quicker.
    inputs.save(options.out);
    return loaded.finish(std::nullopt);
}

TrainResult resume(const JobOptions& options, TrainMonitor& monitor) {
    const JobOptions before = options_to_resume(options.out);
    const RunLock lock(options.out);
    require_inputs_present(before, options);
    PreparedRun run(options, monitor);
    const std::optional<RunInputs> inputs = RunInputs::load(options.out);
    refuse_changes(before, run.resolved_options());
    if (inputs) {
        inputs->require_same_data(run.job);
    }
    const std::optional<SavedRun> saved = find_saved(options.out);
    if (saved && saved->result.steps == run.steps && !saved->diverged) {
        monitor.warn(fmt::format("{}: the run had finished; raise --steps or --epochs to go further", options.out));
        return saved->result;
    }
    run.plan();
    if (inputs) {
        inputs->require_same_model(run.job);
    }
    const std::optional<Checkpoint> start = checkpoint_to_resume(options.out, run.steps, monitor);
    warn_of_changes(before, run.report.options, monitor);
    monitor.planned(run.report);
    LoadedRun loaded(run, monitor);
    if (saved) {
        keep_if_later(saved->result, start, monitor);
    }
    return loaded.finish(start);
}

} // namespace vernier
