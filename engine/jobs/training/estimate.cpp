#include "engine/jobs/training/estimate.h"

#include "engine/core/meter.h"
#include "engine/jobs/evaluate.h"
#include "engine/jobs/loaded_model.h"
#include "engine/jobs/profiling/step_timer.h"
#include "engine/jobs/training/prepared_run.h"

namespace vernier {
namespace {

/// The first step touches its memory for the first time, and so is left out.
double seconds_a_step(PreparedRun& run, Executable& training, Monitor& monitor) {
    constexpr Index timed = 2;
    Trainer trainer(training, run.job.options().seed);
    Meter meter(monitor, "measure", Progress::Unit::Steps, timed + 1);
    double seconds = 0;
    for (Index step = 1; step <= timed + 1; ++step) {
        monitor.throw_if_stopped();
        const StepEvent event =
            trainer.step(step, first_of(run.sampler.rows_of(step), run.job.options().rows_per_rank()), 0);
        seconds += step > 1 ? event.seconds : 0;
        meter.advance(1);
    }
    return seconds / timed;
}

double seconds_an_evaluation(PreparedRun& run, Executable& evaluation, Monitor& monitor) {
    RowList& rows = run.sampler.held_out();
    const Index batch = run.report.pass_rows;
    const std::optional<Evaluation> one = evaluate_rows(evaluation, rows, monitor, 1);
    if (!one) {
        throw stopped();
    }
    return one->seconds * static_cast<double>(ceil_div(rows.size(), batch * run.job.options().ranks));
}

} // namespace

TimeEstimate estimate_time(const JobOptions& options, TrainMonitor& monitor) {
    PreparedRun run(options, monitor);
    run.plan();
    monitor.planned(run.report);
    monitor.scheduled(run.schedule);
    warn_if_timed_alone(options, monitor);
    LoadedModel loaded(run.job, run.plans, monitor);
    const double step = seconds_a_step(run, loaded[0], monitor);
    const Schedule& schedule = run.schedule;
    const Index evaluations = (schedule.early_evaluation > 0 ? 2 : 1) +
                              (schedule.eval_every > 0 ? ceil_div(schedule.steps, schedule.eval_every) : 1);
    return {schedule.steps, step,
            step * static_cast<double>(schedule.steps) +
                seconds_an_evaluation(run, loaded[1], monitor) * static_cast<double>(evaluations)};
}

} // namespace vernier
