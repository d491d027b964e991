#include "engine/train/prepared_run.h"

#include "engine/core/units.h"
#include "engine/planner/option_defaults.h"
#include "engine/train/open_workload.h"

namespace vernier {
namespace {

RunOptions with_data(RunOptions options) {
    require_data(options);
    return options;
}

} // namespace

Schedule schedule_for(const RunConfig& run, Sampler& sampler) {
    const ScheduleConfig& config = run.schedule;
    Schedule schedule{
        .usual_lr = config.usual_lr, .chose_lr = !config.lr, .chose_epochs = !config.epochs && !config.steps};
    schedule.lr = config.lr.value_or(schedule.usual_lr);
    const Index in_epoch = sampler.steps_per_epoch();
    const Index by_epochs = share_of(in_epoch, config.epochs.value_or(usual_epochs(in_epoch)));
    schedule.steps =
        config.steps && !config.epochs ? *config.steps : std::min(by_epochs, config.steps.value_or(by_epochs));
    schedule.epochs = static_cast<double>(schedule.steps) / static_cast<double>(in_epoch);
    schedule.validation_rows = sampler.validation().size();
    schedule.eval_every = config.eval_every.value_or(
        usual_steps_between_evaluations(run.batch, schedule.steps, in_epoch, schedule.validation_rows));
    if (!config.eval_every && std::min(schedule.eval_every, schedule.steps) > in_epoch) {
        schedule.early_evaluation = in_epoch;
    }
    return schedule;
}

PreparedRun::PreparedRun(const RunOptions& options, Monitor& monitor, const Communicator::Placement& placement)
    : workload(open_workload(with_data(options), monitor, {true, placement})),
      sampler(workload.data, workload.config.sampling),
      schedule(schedule_for(workload.config, sampler)),
      rate(workload.config.schedule, schedule.steps) {
    if (schedule.eval_every > 0 && sampler.validation().empty()) {
        throw bad_input("--eval-every needs validation rows; set --val-fraction above 0");
    }
    if (options.patience && (sampler.validation().empty() || options.eval_every == 0)) {
        throw bad_input("--patience counts evaluations, and so needs --val-fraction and --eval-every above 0");
    }
    if (constexpr Index fewest = 10; options.patience && !options.eval_every) {
        const Index furthest = ceil_div(schedule.steps, fewest);
        schedule.eval_every = schedule.eval_every > 0 ? std::min(schedule.eval_every, furthest) : furthest;
    }
    if (warmup_steps(workload.config.schedule, schedule.steps) >= schedule.steps) {
        monitor.warn(fmt::format("the run ends at step {}, before --warmup {} has reached --lr", schedule.steps,
                                 options.warmup));
    }
    if (const Index seen = sampler.seen_rows(); seen > 0) {
        monitor.warn(fmt::format("{}: {} of its rows are in --data too, so {}", options.val_data, format_count(seen),
                                 seen < workload.data.validation.size() ? "those are not held out"
                                                                        : "its loss says nothing of unseen data"));
    }
    if (workload.config.sampling.validation_share > 0 && sampler.validation().empty()) {
        monitor.warn(fmt::format("{}: no rows are held out, because nearly all are the same", options.data));
    }
}

void PreparedRun::plan(Monitor& monitor) {
    planned = prepare(workload, {Purpose::Train, Purpose::Evaluate}, monitor);
    const std::optional<Index> budget = planned.report.options.budget;
    planned.report.options = resolved_options();
    planned.report.options.budget = budget;
}

void PreparedRun::set_rate(double lr) {
    ScheduleConfig config = workload.config.schedule;
    config.lr = planned.report.options.lr = schedule.lr = lr;
    rate = {config, schedule.steps};
}

RunOptions PreparedRun::resolved_options() const {
    RunOptions options = workload.config.recorded;
    if (!options.out.empty()) {
        options.out = absolute_path(options.out);
    }
    if (schedule.chose_epochs) {
        options.epochs = schedule.epochs;
    }
    options.lr = schedule.lr;
    options.searches_lr = false;
    if (schedule.early_evaluation == 0) { // No number says that, so it is left to be chosen again.
        options.eval_every = schedule.eval_every;
    }
    options.val_fraction = workload.config.sampling.validation_share;
    return options;
}

} // namespace vernier
