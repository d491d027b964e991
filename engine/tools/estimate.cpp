#include "engine/tools/estimate.h"

#include "engine/core/monitor.h"
#include "engine/tools/evaluate.h"
#include "engine/tools/profiling/step_timer.h"
#include "engine/train/feeder.h"
#include "engine/train/prepared_run.h"

namespace vernier {
namespace {

/// The first step touches its memory for the first time, and so is left out. Ragged steps differ in length, so their
/// time is taken by the token.
double seconds_a_step(PreparedRun& run, LoadedPlan& training, Monitor& monitor) {
    constexpr Index timed = 2;
    Trainer trainer(training, run.workload.config.seed);
    Meter meter(monitor, "measure", Progress::Unit::Steps, timed + 1);
    double seconds = 0;
    Index tokens = 0;
    for (Index step = 1; step <= timed + 1; ++step) {
        monitor.throw_if_stopped();
        const StepEvent event =
            trainer.step(step, first_of(run.sampler.rows_of(step), run.workload.config.batch.rank_rows), 0);
        tokens += step > 1 ? event.all_tokens : 0;
        seconds += step > 1 ? event.seconds : 0;
        meter.advance(1);
    }
    const BatchConfig& batch = run.workload.config.batch;
    return batch.ragged && tokens > 0 ? seconds / static_cast<double>(tokens) * batch.ragged->mean_tokens *
                                            static_cast<double>(batch.rank_rows)
                                      : seconds / timed;
}

double seconds_an_evaluation(PreparedRun& run, LoadedPlan& evaluation, Monitor& monitor) {
    RowList& rows = run.sampler.validation();
    const Index batch = evaluation.shape().rows;
    const std::optional<Evaluation> one = evaluate_rows(evaluation, rows, monitor, 1);
    if (!one) {
        throw stopped();
    }
    return one->seconds * static_cast<double>(ceil_div(rows.size(), batch * run.workload.config.batch.ranks));
}

} // namespace

TimeEstimate estimate_time(const RunOptions& options, TrainMonitor& monitor) {
    PreparedRun run(options, monitor);
    run.plan(monitor);
    monitor.planned(run.planned.report);
    monitor.scheduled(run.schedule);
    warn_if_timed_alone(options, monitor);
    LoadedModel loaded(run.workload, run.planned, monitor);
    const double step = seconds_a_step(run, loaded[0], monitor);
    const Schedule& schedule = run.schedule;
    const Index evaluations = (schedule.early_evaluation > 0 ? 2 : 1) +
                              (schedule.eval_every > 0 ? ceil_div(schedule.steps, schedule.eval_every) : 1);
    return {schedule.steps, step,
            step * static_cast<double>(schedule.steps) +
                seconds_an_evaluation(run, loaded[1], monitor) * static_cast<double>(evaluations)};
}

} // namespace vernier
