#include "engine/train/training_loop.h"

#include "engine/train/evaluation.h"
#include "engine/train/reference.h"
#include "engine/train/training_state.h"

#include <algorithm>

namespace vernier {

TrainingLoop::TrainingLoop(PreparedRun& run, LoadedModel& loaded, const TrainingState& state, RunWriter* writer,
                           const std::optional<Checkpoint>& start, TrainMonitor& monitor, Communicator& group)
    : run_(&run),
      config_(&run.workload.config.loop),
      training_(&loaded[0]),
      evaluation_(&loaded[1]),
      writer_(writer),
      checkpoints_(config_->out),
      monitor_(&monitor),
      group_(&group),
      state_(&state),
      trainer_(*training_, run.workload.config.seed, start ? start->step() - start->state.result.skipped_steps : 0,
               group),
      losses_(config_->outlier_window, config_->outlier_threshold,
              start ? start->state.recent_losses : std::vector<double>{}),
      norms_(config_->outlier_window, config_->outlier_threshold,
             start ? start->state.recent_norms : std::vector<double>{}) {
    if (start) {
        overflows_on_floor_ = start->state.overflows_on_floor;
        last_checkpoint_ = start->step();
        result_ = start->state.result;
    }
    result_.counted = training_->objective().counted();
    if (config_->numerics_every > 0 && group.leads()) {
        probes_.emplace(*training_);
    }
}

TrainingLoop::Outcome TrainingLoop::run() {
    try {
        run_steps();
    } catch (const Error& error) {
        throw error.at(fmt::format("{}: the run ended after step {} with no model saved, and --resume goes on from {}",
                                   config_->out.string(), result_.steps,
                                   last_checkpoint_ ? fmt::format("step {}", *last_checkpoint_) : "its start"));
    }
    result_.emulated = training_->plan().is_emulated();
    return {result_, divergence_};
}

void TrainingLoop::rescue() {
    try {
        if (last_checkpoint_ != result_.steps) {
            write_checkpoint(true);
        }
        monitor_->warn(
            fmt::format("no model is saved, but the checkpoint of step {} is; mend the cause, and go on with "
                        "`vernier train --resume {}`",
                        last_checkpoint_.value_or(0), config_->out.string()));
    } catch (const Error& failure) {
        monitor_->warn(failure.what());
    }
}

void TrainingLoop::run_steps() {
    review();
    // A pause is no part of the pace, so the time is added up step by step.
    double seconds = result_.seconds;
    while (result_.steps < run_->schedule.steps && !divergence_ && !is_out_of_patience()) {
        monitor_->wait_while_paused();
        if (monitor_->cancel_requested()) {
            throw stopped();
        }
        if (group_->sum_of(monitor_->stop_requested() ? 1 : 0) > 0) {
            break;
        }
        const Stopwatch stopwatch;
        take_step(result_.steps + 1);
        monitor_->progress({"train", Progress::Unit::Steps, result_.steps, run_->schedule.steps,
                            seconds + stopwatch.seconds(), result_.all_tokens, result_.counted});
        review();
        seconds += stopwatch.seconds();
    }
    result_.lost_patience = result_.steps < run_->schedule.steps && !divergence_ && is_out_of_patience();
    result_.stopped = result_.steps < run_->schedule.steps && !result_.lost_patience;
    if (result_.stopped && !divergence_ && last_checkpoint_ != result_.steps) {
        write_checkpoint(true);
    }
}

bool TrainingLoop::is_out_of_patience() const {
    return config_->patience && result_.stale_evaluations >= *config_->patience;
}

void TrainingLoop::review() {
    const Index step = result_.steps;
    const bool measured =
        !divergence_ && !result_.validation_loss && run_->schedule.evaluates_at(step) && measure_validation();
    if (divergence_ || step == 0 || config_->checkpoint_every == 0) {
        return;
    }
    const bool is_due =
        (step % config_->checkpoint_every == 0 || step == run_->schedule.steps || is_out_of_patience()) &&
        last_checkpoint_ != step;
    if (is_due || measured) {
        write_checkpoint(is_due);
    }
}

void TrainingLoop::write_checkpoint(bool is_due) {
    bool is_written = false;
    state_->lead([&] {
        const std::optional<Checkpoint> best = is_due ? std::nullopt : best_of(checkpoints_.list());
        if (best && !(result_.validation_loss < best->state.result.validation_loss)) {
            return;
        }
        if (!has_finite_weights(*state_)) {
            return monitor_->warn(
                fmt::format("step {} has no checkpoint, because its weights are not finite", result_.steps));
        }
        save_reference(training_->objective(), config_->out);
        checkpoints_.write(
            {result_, overflows_on_floor_, losses_.values(), norms_.values()}, writer_->sync(),
            [&](const fs::path& file) { save_tensors(*state_, file, *monitor_); }, config_->keep_checkpoints);
        monitor_->checkpointed(config_->out);
        is_written = true;
    });
    if (group_->sum_of(is_written ? 1 : 0) > 0) {
        last_checkpoint_ = result_.steps;
    }
}

void TrainingLoop::take_step(Index step) {
    Sampler& sampler = run_->sampler;
    const std::span<const Row> rows = sampler.rows_of(step);
    Probes* probes = probes_ && (step == 1 || step % config_->numerics_every == 0) ? &*probes_ : nullptr;
    const StepLimits limits =
        config_->outliers == LoopConfig::Outliers::Skip ? StepLimits{losses_.limit(), norms_.limit()} : StepLimits{};
    StepEvent event = trainer_.step(step, rows, run_->rate.at(step), limits, probes, sampler.rows_after(step));
    event.emulated = training_->plan().is_emulated();
    judge_outlier(event);
    log(event);
    if (event.skip == StepEvent::Skip::NoTargets) {
        return;
    }
    if (std::isfinite(event.loss)) {
        latest_loss_ = event.loss;
        first_loss_ = first_loss_.value_or(event.loss);
    }
    if (probes != nullptr) {
        record_numerics(event, probes->readings());
    }
    judge_non_finite(event, rows);
}

void TrainingLoop::judge_outlier(StepEvent& event) {
    if (config_->outliers == LoopConfig::Outliers::Off || !std::isfinite(event.grad_norm)) {
        return;
    }
    event.outlier =
        event.skip == StepEvent::Skip::Outlier || event.loss > losses_.limit() || event.grad_norm > norms_.limit();
    losses_.add(event.loss);
    norms_.add(event.grad_norm);
}

/// An overflow of scaled gradients is how the scale finds its level, and ends a run only once it can fall no further.
void TrainingLoop::judge_non_finite(const StepEvent& event, std::span<const Row> rows) {
    const std::optional<ops::LossScaling>& scaling = training_->plan().policy.loss_scaling;
    const bool overflowed = event.skip == StepEvent::Skip::NonFinite;
    overflows_on_floor_ = overflowed && scaling && scaling->is_on_floor(event.loss_scale) ? overflows_on_floor_ + 1 : 0;
    std::string symptom;
    if (!std::isfinite(event.loss)) {
        symptom = fmt::format("the loss is {}", std::abs(event.loss));
    } else if (overflowed && !scaling) {
        symptom = fmt::format("the gradient norm is {}", std::abs(event.grad_norm));
    } else if (scaling && overflows_on_floor_ >= scaling->max_skips) {
        symptom = fmt::format("the gradients overflowed {} times in a row at the least loss scale, {:g}",
                              overflows_on_floor_, event.loss_scale);
    } else {
        return;
    }
    diverge(event, symptom, rows, [&] {
        return diagnose(*training_, rows, [&](const MicroBatch& batch) { trainer_.feed(event.step, rows, batch); });
    });
}

void TrainingLoop::diverge(const StepEvent& when, std::string symptom, std::span<const Row> rows,
                           const std::function<Diagnosis()>& diagnose) {
    Diagnosis diagnosis = group_->leads() ? diagnose() : Diagnosis{};
    diagnosis.event.step = when.step;
    divergence_ = {std::move(symptom),
                   {rows.begin(), rows.end()},
                   std::move(diagnosis.event),
                   result_.steps > result_.skipped_steps,
                   blame_rate()};
    if (last_probed_ != when.step && group_->leads()) {
        record_numerics(when, std::move(diagnosis.readings));
    }
}

/// It is to blame if it is far above the usual one, or if the loss had been rising before anything overflowed.
std::string TrainingLoop::blame_rate() const {
    constexpr double far_above = 30;
    const Schedule& schedule = run_->schedule;
    const bool had_risen = first_loss_ && latest_loss_ > 1 + 1.5 * *first_loss_;
    if (result_.steps == result_.skipped_steps || (!had_risen && schedule.lr < far_above * schedule.usual_lr)) {
        return "";
    }
    return fmt::format(
        "The likely cause is the learning rate, --lr {:g}{}; try a lower --lr, like {:g}.", schedule.lr,
        had_risen ? fmt::format(", under which the loss had risen from {:.4g} to {:.4g}", *first_loss_, latest_loss_)
                  : "",
        std::min(schedule.usual_lr, schedule.lr / 4));
}

void TrainingLoop::record_numerics(const StepEvent& event, std::vector<Probes::Reading> readings) {
    const NumericsRecord record = make_record(event.step, event.loss_scale, std::move(readings));
    last_probed_ = event.step;
    writer_->log(record);
    monitor_->probed(record);

    // Under stochastic rounding, the updates that do get through make up for the rest.
    const Policy& policy = training_->plan().policy;
    const double lost = record.share_rounded_away().value_or(0);
    if (lost > 0.5 && !policy.masters && !policy.stochastic && !warned_of_rounding_) {
        warned_of_rounding_ = true;
        monitor_->warn(
            fmt::format(R"(at step {}, {:.1f}% of the updates were rounded away: they are below half the )"
                        R"(spacing of the weights; give the policy "masters": "fp32" or "rounding": "stochastic")",
                        event.step, 100 * lost));
    }
}

bool TrainingLoop::measure_validation() {
    const std::optional<Evaluation> measured =
        evaluate_rows(*evaluation_, run_->sampler.validation(), *monitor_, {}, *group_);
    if (!measured || measured->tokens == 0) {
        return false;
    }
    log(EvalEvent{result_.steps, measured->loss, measured->tokens, measured->metrics});
    if (const std::span<const Row> rows = measured->non_finite_rows; !rows.empty()) {
        diverge({.step = std::max<Index>(result_.steps, 1)},
                fmt::format("the validation loss {} it is {}", result_.steps > 0 ? "after" : "before",
                            std::abs(measured->loss)),
                rows, [&] { return diagnose_evaluation(*evaluation_, rows); });
    }
    return true;
}

void TrainingLoop::log(const RunEvent& event) {
    if (writer_ != nullptr) {
        writer_->log(event);
    }
    result_.add(event);
    monitor_->logged(event);
}

} // namespace vernier
