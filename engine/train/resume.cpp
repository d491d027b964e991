// Going on with a run that has begun, as train.h declares it.

#include "engine/train/resume.h"

#include "engine/core/strings.h"
#include "engine/formats/run_layout.h"
#include "engine/options/option_subsets.h"
#include "engine/results/run_folder.h"
#include "engine/train/loaded_run.h"
#include "engine/train/run_inputs.h"
#include "engine/train/sources.h"
#include "engine/train/together.h"
#include "engine/train/train.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace vernier {
namespace {

/// They decide which rows each step takes, or which tensors a checkpoint holds.
constexpr auto fixed = std::to_array<std::string_view>(
    {"seed",      "objective",       "batch",      "seq",         "pack", "val_fraction", "val_split",    "no_shuffle",
     "optimizer", "momentum",        "loss_scale", "sparsity",    "lora", "lora_alpha",   "lora_targets", "freeze",
     "dora",      "modules_to_save", "add_tokens", "data_weights"});

/// They leave the weights as they would have been. So do those that say what is read, which the digests vouch for.
constexpr auto harmless = std::to_array<std::string_view>(
    {"model", "adapter", "out", "threads", "streams", "alignment", "check_memory", "eval_every", "numerics_every",
     "checkpoint_every", "keep_checkpoints", "keep", "save_dtype", "shard_size", "shard_optimizer", "accumulate",
     "step_rows", "patience", "teacher"});

bool is_harmless(const OptionSpec& spec, const RunOptions& options) {
    const bool moves_only_the_end = options.schedule == "constant" && (spec.key == "steps" || spec.key == "epochs");
    return std::ranges::count(harmless, spec.key) > 0 || is_for_reading(spec) || moves_only_the_end;
}

/// What the log says of a run that has ended, and saved a model.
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
    if (!record.measured_bytes && !record.diverged()) { // It was broken off after it had been resumed.
        return std::nullopt;
    }
    TrainResult result = record.result();
    result.model = absolute_path(*saved);
    return SavedRun{result, record.diverged()};
}

/// Resuming replaces the saved weights. Those that are later than the checkpoint could not be had again.
void keep_if_later(const TrainResult& saved, const std::optional<Checkpoint>& start, Monitor& monitor) {
    if (saved.saved_step() <= (start ? start->step() : 0)) {
        return;
    }
    const fs::path kept = unused_name(fmt::format("{}-step-{}", saved.model.string(), saved.saved_step()));
    link_or_copy(saved.model, kept);
    monitor.warn(
        fmt::format("no checkpoint has the weights of step {}, so the steps up to it are taken again; what the "
                    "run had saved is kept as {}",
                    saved.saved_step(), kept.string()));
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
    if (!last && read_run(run).result().steps > 0) {
        monitor.warn(
            fmt::format("{}: the run has no checkpoint, so it starts again from its first step", run.string()));
    }
    return last;
}

/// Rank 0 chooses, because that may set a damaged one aside.
std::optional<Checkpoint> agreed_checkpoint(const fs::path& run, Index steps, Monitor& monitor, Communicator& group) {
    std::optional<Checkpoint> start;
    together(group, [&] { start = group.leads() ? checkpoint_to_resume(run, steps, monitor) : std::nullopt; });
    const std::string step = group.gather(start ? std::to_string(start->step()) : "").front();
    together(group, [&] { start = start || step.empty() ? start : Checkpoints(run).named(step); });
    return start;
}

/// The first release gave every record one row. A run of its epochs keeps that many steps, whatever rows it has now.
Index steps_as_begun(RunOptions options, const Monitor& monitor, const Communicator::Placement& placement) {
    QuietMonitor quiet(monitor);
    options.truncate = true;
    return PreparedRun(options, quiet, placement).schedule.steps;
}

} // namespace

RunOptions options_to_resume(const fs::path& run) {
    if (!is_run(run)) {
        throw bad_input("{}: there is no run here to resume: {} is missing", run.string(), run_options_file);
    }
    const RunOptions recorded = read_run_options(run / run_options_file);
    RunOptions options = recorded;
    options.out = run;
    use_own_sources(recorded, options);
    options.target = {}; // It only records the run's GPU.
    return options;
}

RunOptions with_same_steps(const RunOptions& before, RunOptions now) {
    for (const char* key : {"lr", "eval_every", "date"}) {
        if (option_spec(key).text(now).empty()) {
            option_spec(key).copy(before, now);
        }
    }
    if (!now.val_fraction && now.val_data.empty()) {
        now.val_fraction = before.val_fraction;
    }
    if (now.ranks != before.ranks && now.accumulate == before.accumulate && now.step_rows == before.step_rows) {
        now.step_rows = before.rows_per_step();
        now.accumulate = 1;
    }
    return now;
}

void require_inputs_present(const RunOptions& before, const RunOptions& now) {
    for (const std::string_view key : {"model", "adapter", "data", "val_data", "chat_template", "teacher"}) {
        const OptionSpec& spec = option_spec(key);
        const fs::path path = spec.text(now);
        if (path.is_absolute() && path == spec.text(before) && !path_exists(path)) {
            throw bad_input("{}: this is gone, and {} names it; if it has moved, give its new place as {}",
                            path.string(), (fs::path(now.out) / run_options_file).string(),
                            key == "model" ? "MODEL" : spec.flag());
        }
    }
}

void refuse_changes(const RunOptions& before, const RunOptions& now) {
    if (now.model == model_folder(now.out) || now.adapter == adapter_folder(now.out)) {
        throw bad_input("{}: a run cannot be resumed from what it has saved itself, which resuming replaces", now.out);
    }
    for (const std::string_view key : fixed) {
        const OptionSpec& spec = option_spec(key);
        const bool has_lapsed = key == "loss_scale" && !now.loss_scale; // As it does with another policy.
        if (spec.text(now) != spec.text(before) && !has_lapsed) {
            throw bad_input("{}: {} cannot change when a run is resumed; it was {}", now.out, spec.flag(),
                            spec.text(before).empty() ? "not set" : excerpt(spec.text(before)));
        }
    }
    if (now.rows_per_step() != before.rows_per_step()) {
        throw bad_input("{}: --accumulate cannot change when a run is resumed, nor can --step-rows; a step had {} rows",
                        now.out, before.rows_per_step());
    }
}

void warn_of_changes(const RunOptions& before, const RunOptions& now, Monitor& monitor) {
    std::vector<std::string> flags;
    for (const OptionSpec& spec : option_table()) {
        if (spec.text(before) != spec.text(now) && !is_harmless(spec, now)) {
            flags.push_back(spec.flag());
        }
    }
    if (!flags.empty()) {
        monitor.warn(fmt::format("the run goes on with another {}, so its weights may differ from an unbroken run's",
                                 fmt::join(flags, ", ")));
    }
}

TrainResult resume(const RunOptions& options, TrainMonitor& monitor) {
    return resume_on(alone(), options, monitor);
}

bool has_finished(const SavedRun& saved, const RunOptions& options, Index steps) {
    const bool lost_patience = options.patience && saved.result.stale_evaluations >= *options.patience;
    return (saved.result.steps == steps || lost_patience) && !saved.diverged;
}

void refuse_search(const RunOptions& options) {
    if (options.searches_lr || options.time) {
        throw bad_input("--lr auto and --time are for a new run; give a number, or leave them out");
    }
}

TrainResult resume_on(Communicator& group, const RunOptions& options, TrainMonitor& monitor) {
    RunOptions before;
    std::optional<RunLock> lock;
    std::unique_ptr<PreparedRun> run;
    std::optional<RunInputs> stored;
    RunInputs inputs;
    std::optional<SavedRun> saved;
    together(group, [&] {
        require_ranks(group, options.ranks);
        before = options_to_resume(options.out);
        if (group.leads()) {
            lock.emplace(options.out);
        }
        require_inputs_present(before, options);
        refuse_search(options);
        RunOptions now = with_same_steps(before, options);
        run = std::make_unique<PreparedRun>(now, monitor, group.placement());
        stored = RunInputs::load(options.out);
        if (stored && stored->is_read_otherwise(run->workload, before.data)) {
            before.seq = now.seq; // It may have been the longest record's length, and that may have grown.
            if (const Index steps = steps_as_begun(now, monitor, group.placement()); steps != run->schedule.steps) {
                before.steps = now.steps = steps;
                before.epochs = now.epochs = std::nullopt;
                run = std::make_unique<PreparedRun>(now, monitor, group.placement());
            }
        }
        refuse_changes(before, run->resolved_options());
        if (stored) {
            inputs = stored->for_data_of(run->workload, before.data, monitor);
        }
        saved = find_saved(options.out);
    });
    const bool had_finished =
        saved && has_finished(*saved, options, run->schedule.steps) && options.keep == before.keep;
    require_alike(group, "what they find of the run", had_finished ? "finished" : "",
                  "to resume, every rank must see the run's folder");
    if (had_finished) {
        monitor.warn(fmt::format("{}: the run had finished; raise {} to go further", options.out,
                                 saved->result.steps < run->schedule.steps ? "--patience" : "--steps or --epochs"));
        saved->result.counted = run->workload.objective->counted();
        return saved->result;
    }
    together(group, [&] {
        run->plan(monitor);
        if (stored) {
            inputs.require_same_model(run->workload);
        } else {
            inputs = RunInputs::of(run->workload);
        }
    });
    const std::optional<Checkpoint> start = agreed_checkpoint(options.out, run->schedule.steps, monitor, group);
    warn_of_changes(before, run->planned.report.options, monitor);
    monitor.planned(run->planned.report);
    monitor.scheduled(run->schedule);
    LoadedRun loaded(*run, inputs, monitor, group);
    together(group, [&] {
        if (group.leads()) {
            inputs.save(options.out);
        }
        if (saved && group.leads()) {
            keep_if_later(saved->result, start, monitor);
        }
    });
    return loaded.finish(start);
}

} // namespace vernier
