#include "engine/jobs/training/train.h"

#include "engine/core/platform.h"
#include "engine/io/card_file.h"
#include "engine/io/digest.h"
#include "engine/jobs/loaded_model.h"
#include "engine/jobs/option_table.h"
#include "engine/jobs/runs/run_folder.h"
#include "engine/jobs/training/post_mortem.h"
#include "engine/jobs/training/resumed_options.h"
#include "engine/jobs/training/run_inputs.h"
#include "engine/jobs/training/saved_tensors.h"
#include "engine/jobs/training/together.h"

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

void require_group(const JobOptions& options, const Communicator& group) {
    if (options.ranks != group.ranks()) {
        throw bad_input("--ranks is {}, but {} running; `vernier train` starts them, and so does mpirun", options.ranks,
                        group.ranks() == 1 ? "one process is" : fmt::format("{} processes are", group.ranks()));
    }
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

/// A planned run with its weights loaded.
class LoadedRun {
public:
    LoadedRun(PreparedRun& run, TrainMonitor& monitor, Communicator& group)
        : run_(&run), monitor_(&monitor), group_(&group) {
        require_same_run(run, group);
        std::unique_ptr<Device> device;
        together(group, [&] {
            saving_ = group.leads() ? export_options(run) : ExportOptions{};
            device = run.job.open_device();
        });
        device->join(group);
        together(group,
                 [&] { loaded_ = std::make_unique<LoadedModel>(run.job, run.plans, std::move(device), monitor); });
    }

    /// Takes the steps that are left after the checkpoint, or else all, and saves the model. Rank 0 holds the lock.
    TrainResult finish(const std::optional<Checkpoint>& start) {
        const JobOptions& options = run_->report.options;
        together(*group_, [&] {
            if (start) {
                restore_tensors((*loaded_)[0], start->tensors(), *monitor_);
            }
        });
        together(*group_, [&] {
            if (group_->leads()) {
                writer_ =
                    std::make_unique<RunWriter>(recorded(run_->report), start ? start->logs : LogSizes{}, *monitor_);
            }
        });
        monitor_->began(options.out, start ? start->step() : 0);
        TrainingLoop::Outcome outcome = TrainingLoop(*run_, *loaded_, writer_.get(), start, *monitor_, *group_).run();
        outcome.result.model = options.lora ? adapter_folder(options.out) : model_folder(options.out);
        const TrainingState state((*loaded_)[0], *group_);
        state.lead([&] { conclude(outcome, weights_of(state)); });
        return outcome.result;
    }

private:
    /// A master may be on another rank.
    [[nodiscard]] WeightSource weights_of(const TrainingState& state) const {
        const WeightSource own = trained_weights(
            (*loaded_)[0], initial_weights(run_->job.model(), run_->job.options().seed, run_->job.sparsity()));
        return [own, &state](const ParameterSpec& spec) {
            const auto master =
                std::ranges::find(state.tensors(), spec.name + suffix::master, &TrainingState::Tensor::name);
            return master != state.tensors().end() ? state.elements(*master) : own(spec);
        };
    }

    void conclude(TrainingLoop::Outcome& outcome, const WeightSource& weights) {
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
        writer_->record_memory(run_->report.process_bytes, peak);
        monitor_->measured(peak);
    }

    static ExportOptions export_options(PreparedRun& run) {
        const JobOptions& options = run.job.options();
        std::map<std::string, std::string> companions = run.job.all_data().companions;
        companions.merge(run.job.model().files().read_companions());
        return {options.lora ? ExportFormat::Peft : ExportFormat::Transformers,
                dtype_named(options.save_dtype).value_or(DType::F32), options.shard_size, std::move(companions)};
    }

    PreparedRun* run_;
    TrainMonitor* monitor_;
    Communicator* group_;
    ExportOptions saving_;
    std::unique_ptr<LoadedModel> loaded_;
    std::unique_ptr<RunWriter> writer_;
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

constexpr std::string_view shared_folder = "to resume, every rank must see the run's folder";

/// Rank 0 chooses, because that may set a damaged one aside.
std::optional<Checkpoint> agreed_checkpoint(const fs::path& run, Index steps, Monitor& monitor, Communicator& group) {
    std::optional<Checkpoint> start;
    together(group, [&] { start = group.leads() ? checkpoint_to_resume(run, steps, monitor) : std::nullopt; });
    const std::string step = group.gather(start ? std::to_string(start->step()) : "").front();
    together(group, [&] { start = start || step.empty() ? start : Checkpoints(run).named(step); });
    return start;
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
    return train_on(alone(), options, monitor);
}

TrainResult resume(const JobOptions& options, TrainMonitor& monitor) {
    return resume_on(alone(), options, monitor);
}

TrainResult train_on(Communicator& group, const JobOptions& options, TrainMonitor& monitor) {
    std::unique_ptr<PreparedRun> run;
    RunInputs inputs;
    together(group, [&] {
        require_group(options, group);
        require_data(options);
        if (group.leads()) {
            require_vacant(options.out);
        }
        run = std::make_unique<PreparedRun>(options, monitor, group.seat());
        if (options.lora && options.lr == JobOptions{}.lr) {
            monitor.warn(
                fmt::format("--lr {} suits training every weight; adapters usually need 2e-4 to 1e-3", options.lr));
        }
        run->plan();
        monitor.planned(run->report);
        inputs = {run->job.all_data().digest, model_digest(run->job), run->job.all_data().companions};
    });
    LoadedRun loaded(*run, monitor, group);

    std::optional<RunLock> lock;
    together(group, [&] {
        if (group.leads()) {
            lock.emplace(options.out);
            require_vacant(options.out); // Another may have been quicker.
            inputs.save(options.out);
        }
    });
    return loaded.finish(std::nullopt);
}

TrainResult resume_on(Communicator& group, const JobOptions& options, TrainMonitor& monitor) {
    JobOptions before;
    std::optional<RunLock> lock;
    std::unique_ptr<PreparedRun> run;
    std::optional<RunInputs> inputs;
    std::optional<SavedRun> saved;
    together(group, [&] {
        require_group(options, group);
        before = options_to_resume(options.out);
        if (group.leads()) {
            lock.emplace(options.out);
        }
        require_inputs_present(before, options);
        run = std::make_unique<PreparedRun>(with_same_steps(before, options), monitor, group.seat());
        inputs = RunInputs::load(options.out);
        refuse_changes(before, run->resolved_options());
        if (inputs) {
            inputs->require_same_data(run->job);
        }
        saved = find_saved(options.out);
    });
    const bool had_finished = saved && saved->result.steps == run->steps && !saved->diverged;
    require_alike(group, "what they find of the run", had_finished ? "finished" : "", shared_folder);
    if (had_finished) {
        monitor.warn(fmt::format("{}: the run had finished; raise --steps or --epochs to go further", options.out));
        saved->result.counted = run->job.options().seq ? "tokens" : "targets";
        return saved->result;
    }
    together(group, [&] {
        run->plan();
        if (inputs) {
            inputs->require_same_model(run->job);
        }
    });
    const std::optional<Checkpoint> start = agreed_checkpoint(options.out, run->steps, monitor, group);
    warn_of_changes(before, run->report.options, monitor);
    monitor.planned(run->report);
    LoadedRun loaded(*run, monitor, group);
    if (saved && group.leads()) {
        keep_if_later(saved->result, start, monitor);
    }
    return loaded.finish(start);
}

} // namespace vernier
