#include "engine/train/resumed_options.h"

#include "engine/core/strings.h"
#include "engine/formats/run_layout.h"
#include "engine/options/option_subsets.h"
#include "engine/train/sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace vernier {
namespace {

/// They decide which rows each step takes, or which tensors a checkpoint holds.
constexpr auto fixed = std::to_array<std::string_view>(
    {"seed", "objective", "batch", "seq", "pack", "val_fraction", "val_split", "no_shuffle", "optimizer", "momentum",
     "loss_scale", "sparsity", "lora", "lora_alpha", "lora_targets", "freeze"});

/// They leave the weights as they would have been. So do those that say what is read, which the digests vouch for.
constexpr auto harmless =
    std::to_array<std::string_view>({"model", "adapter", "out", "threads", "streams", "alignment", "check_memory",
                                     "eval_every", "numerics_every", "checkpoint_every", "keep_checkpoints", "keep",
                                     "save_dtype", "shard_size", "shard_optimizer", "accumulate", "step_rows"});

bool is_harmless(const OptionSpec& spec, const RunOptions& options) {
    const bool moves_only_the_end = options.schedule == "constant" && (spec.key == "steps" || spec.key == "epochs");
    return std::ranges::count(harmless, spec.key) > 0 || is_for_reading(spec) || moves_only_the_end;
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
    options.target = {}; // It only records the run's card.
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
    for (const std::string_view key : {"model", "adapter", "data", "val_data", "chat_template"}) {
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

} // namespace vernier
