#include "engine/jobs/training/prepared_run.h"

#include "engine/core/units.h"
#include "engine/jobs/option_defaults.h"

namespace vernier {
namespace {

JobOptions for_training(JobOptions options) {
    require_data(options);
    options.is_for_training = true;
    return options;
}

Schedule schedule_for(const Job& job, Sampler& sampler) {
    const JobOptions& options = job.options();
    Schedule schedule{
        .usual_lr = job.usual_rate(), .chose_lr = !options.lr, .chose_epochs = !options.epochs && !options.steps};
    schedule.lr = options.lr.value_or(schedule.usual_lr);
    const Index in_epoch = sampler.steps_per_epoch();
    const Index by_epochs = share_of(in_epoch, options.epochs.value_or(usual_epochs(in_epoch)));
    schedule.steps =
        options.steps && !options.epochs ? *options.steps : std::min(by_epochs, options.steps.value_or(by_epochs));
    schedule.epochs = static_cast<double>(schedule.steps) / static_cast<double>(in_epoch);
    schedule.held_out_rows = sampler.held_out().size();
    schedule.eval_every = options.eval_every.value_or(
        usual_steps_between_evaluations(options, schedule.steps, in_epoch, schedule.held_out_rows));
    if (!options.eval_every && std::min(schedule.eval_every, schedule.steps) > in_epoch) {
        schedule.early_evaluation = in_epoch;
    }
    return schedule;
}

} // namespace

PreparedRun::PreparedRun(const JobOptions& options, Monitor& monitor, const Communicator::Seat& seat)
    : job(for_training(options), monitor, seat),
      sampler(job.all_data(), job.options()),
      schedule(schedule_for(job, sampler)),
      rate(resolved_options(), schedule.steps) {
    if (schedule.eval_every > 0 && sampler.held_out().empty()) {
        throw bad_input("--eval-every needs held-out rows; set --val-fraction above 0");
    }
    if (job.options().lora && options.sparsity != "none") {
        throw bad_input("--sparsity cannot be trained with adapters: merging them would fill the pruned weights in");
    }
    if (warmup_steps(options, schedule.steps) >= schedule.steps) {
        monitor.warn(fmt::format("the run ends at step {}, before --warmup {} has reached --lr", schedule.steps,
                                 options.warmup));
    }
    if (const Index seen = sampler.seen_rows(); seen > 0) {
        monitor.warn(fmt::format("{}: {} of its rows are in --data too, so {}", options.val_data, format_count(seen),
                                 seen < job.all_data().held_out.size() ? "those are not held out"
                                                                       : "its loss says nothing of unseen data"));
    }
    if (sampler.held_out_share() > 0 && sampler.held_out().empty()) {
        monitor.warn(fmt::format("{}: no rows are held out, because nearly all are the same", options.data));
    }
}

void PreparedRun::plan() {
    plans = job.prepare({Purpose::Train, Purpose::Evaluate});
    report = job.report(plans);
    report.options = resolved_options();
}

JobOptions PreparedRun::resolved_options() const {
    JobOptions options = job.options();
    options.is_for_training = false;
    if (!options.out.empty()) {
        options.out = absolute_path(options.out);
    }
    if (schedule.chose_epochs) {
        options.epochs = schedule.epochs;
    }
    options.lr = schedule.lr;
    if (schedule.early_evaluation == 0) { // No number says that, so it is left to be chosen again.
        options.eval_every = schedule.eval_every;
    }
    options.val_fraction = sampler.held_out_share();
    return options;
}

} // namespace vernier
