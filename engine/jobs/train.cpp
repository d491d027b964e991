#include "engine/jobs/train.h"

#include "engine/core/platform.h"
#include "engine/io/card_file.h"
#include "engine/jobs/loaded_model.h"
#include "engine/jobs/post_mortem.h"
#include "engine/jobs/training_loop.h"
#include "engine/models/weights.h"

namespace vernier {
namespace {

Index total_steps(const JobOptions& options, const Sampler& sampler) {
    const Index by_epochs = checked_product(options.epochs.value_or(1), sampler.steps_per_epoch());
    if (!options.steps) {
        return by_epochs;
    }
    return options.epochs ? std::min(*options.steps, by_epochs) : *options.steps;
}

/// The options as run.json records them, with the last defaults filled in.
JobOptions resolved(const Job& job, const Sampler& sampler) {
    JobOptions options = job.options();
    options.out = absolute_path(options.out);
    if (!options.steps) {
        options.epochs = options.epochs.value_or(1);
    }
    options.val_fraction = sampler.held_out_share();
    return options;
}

/// A run on a card records it, so that its plan can be made again on any machine.
JobOptions recorded(const PlanReport& report) {
    JobOptions options = report.options;
    if (const std::optional<Card>& card = report.plan->device.card) {
        options.target = card_text(*card);
    }
    return options;
}

} // namespace

TrainResult train(const JobOptions& options, TrainMonitor& monitor) {
    require_data(options);
    RunFolder::require_vacant(options.out);
    Job job(options, monitor);
    Sampler sampler(job.all_data(), options);
    if (options.eval_every > 0 && sampler.held_out().empty()) {
        throw bad_input("--eval-every needs held-out rows; set --val-fraction above 0");
    }
    const Index steps = total_steps(options, sampler);
    const LearningRate rate(options, steps);
    if (options.warmup >= steps) {
        monitor.warn(
            fmt::format("the run ends at step {}, before --warmup {} has reached --lr", steps, options.warmup));
    }
    const std::vector<PlanPtr> plans = job.prepare({Purpose::Train, Purpose::Evaluate});
    PlanReport report = job.report(plans);
    report.options = resolved(job, sampler);
    monitor.planned(report);
    const ExportOptions saving{dtype_named(options.save_dtype).value_or(DType::F32), options.shard_size,
                               job.model().files().read_companions()};

    auto loaded = std::make_unique<LoadedModel>(job, plans, monitor);
    Executable& training = (*loaded)[0];
    RunFolder folder(recorded(report));
    auto [result, divergence] =
        TrainingLoop(report.options, sampler, training, (*loaded)[1], folder, monitor).run(steps, rate);
    if (divergence) {
        PostMortem post_mortem(report.options, std::move(*divergence), monitor);
        post_mortem.save(job.model(), training, saving);
        loaded.reset();
        throw post_mortem.conclude(*plans.front(), folder);
    }
    if (result.steps > 0 && result.skipped_steps == result.steps) {
        monitor.warn("every step was skipped, so the weights have not changed");
    }
    result.model = model_folder(options.out);
    export_model(job.model(), training, result.model, saving, monitor);
    const Index peak = peak_resident_memory();
    folder.record_memory(report.process_bytes, peak);
    monitor.measured(peak);
    return result;
}

} // namespace vernier
