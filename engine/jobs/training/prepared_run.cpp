#include "engine/jobs/training/prepared_run.h"

namespace vernier {
namespace {

JobOptions with_data(JobOptions options) {
    require_data(options);
    return options;
}

Index total_steps(const JobOptions& options, const Sampler& sampler) {
    const Index by_epochs = checked_product(options.epochs.value_or(1), sampler.steps_per_epoch());
    if (!options.steps) {
        return by_epochs;
    }
    return options.epochs ? std::min(*options.steps, by_epochs) : *options.steps;
}

} // namespace

PreparedRun::PreparedRun(const JobOptions& options, Monitor& monitor, const Communicator::Seat& seat)
    : job(with_data(options), monitor, seat),
      sampler(job.all_data(), job.options()),
      steps(total_steps(options, sampler)),
      rate(options, steps) {
    if (options.eval_every > 0 && sampler.held_out().empty()) {
        throw bad_input("--eval-every needs held-out rows; set --val-fraction above 0");
    }
    if (job.options().lora && options.sparsity != "none") {
        throw bad_input("--sparsity cannot be trained with adapters: merging them would fill the pruned weights in");
    }
    if (options.warmup >= steps) {
        monitor.warn(
            fmt::format("the run ends at step {}, before --warmup {} has reached --lr", steps, options.warmup));
    }
}

void PreparedRun::plan() {
    plans = job.prepare({Purpose::Train, Purpose::Evaluate});
    report = job.report(plans);
    report.options = resolved_options();
}

JobOptions PreparedRun::resolved_options() const {
    JobOptions options = job.options();
    if (!options.out.empty()) {
        options.out = absolute_path(options.out);
    }
    if (!options.steps) {
        options.epochs = options.epochs.value_or(1);
    }
    options.val_fraction = sampler.held_out_share();
    return options;
}

} // namespace vernier
