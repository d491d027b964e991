#include "engine/jobs/train.h"

#include "engine/jobs/evaluate.h"
#include "engine/jobs/learning_rate.h"
#include "engine/jobs/loaded_model.h"
#include "engine/jobs/run_folder.h"
#include "engine/jobs/sampler.h"
#include "engine/jobs/trainer.h"
#include "engine/models/weights.h"

#include <cmath>

namespace vernier {
namespace {

Index total_steps(const JobOptions& options, const Sampler& sampler) {
    const Index by_epochs = checked_product(options.epochs.value_or(1), sampler.steps_per_epoch());
    if (!options.steps) {
        return by_epochs;
    }
    return options.epochs ? std::min(*options.steps, by_epochs) : *options.steps;
}

/// The loop of a run whose weights are loaded.
class TrainingLoop {
public:
    TrainingLoop(const JobOptions& options, Sampler& sampler, Executable& training, Executable& evaluation,
                 TrainMonitor& monitor)
        : options_(&options),
          sampler_(&sampler),
          evaluation_(&evaluation),
          monitor_(&monitor),
          trainer_(training, options.seed),
          folder_(options) {}

    TrainResult run(Index steps, const LearningRate& rate) {
        const Stopwatch stopwatch;
        result_.first_held_out_loss = measure_held_out();
        const double start = stopwatch.seconds();
        while (result_.steps < steps && !monitor_->stop_requested()) {
            const Index step = result_.steps + 1;
            take_step(step, rate.at(step));
            monitor_->progress(
                {"train", Progress::Unit::Steps, step, steps, stopwatch.seconds() - start, result_.tokens});
            const bool due = step == steps || (options_->eval_every > 0 && step % options_->eval_every == 0);
            result_.held_out_loss = due ? measure_held_out() : std::nullopt;
        }
        result_.stopped = result_.steps < steps;
        return result_;
    }

private:
    void take_step(Index step, double learning_rate) {
        const StepEvent event = trainer_.step(step, sampler_->rows_of(step), learning_rate);
        log(event);
        result_.steps = step;
        result_.tokens += event.tokens;
        result_.seconds += event.seconds;
        if (!event.skipped) {
            require_finite(event.loss, "loss");
            require_finite(event.grad_norm, "gradient norm");
            result_.loss = event.loss;
        }
    }

    std::optional<double> measure_held_out() {
        const std::optional<Evaluation> measured = evaluate_rows(*evaluation_, sampler_->held_out(), *monitor_);
        if (!measured || measured->tokens == 0) {
            return std::nullopt;
        }
        log(EvalEvent{result_.steps, measured->loss, measured->tokens});
        require_finite(measured->loss, "held-out loss");
        return measured->loss;
    }

    void require_finite(double value, std::string_view what) const {
        if (!std::isfinite(value)) {
            throw unmet("{}: the run diverged at step {}: the {} is {}, so no model was saved; {}", options_->out,
                        result_.steps, what, std::abs(value),
                        result_.loss ? "try a lower --lr" : "check the model's weights");
        }
    }

    void log(const RunEvent& event) {
        folder_.log(event);
        monitor_->logged(event);
    }

    const JobOptions* options_;
    Sampler* sampler_;
    Executable* evaluation_;
    TrainMonitor* monitor_;
    Trainer trainer_;
    RunFolder folder_;
    TrainResult result_;
};

/// The options as run.json records them, with the last defaults filled in.
JobOptions resolved(const Job& job) {
    JobOptions options = job.options();
    options.out = absolute_path(options.out);
    if (!options.steps) {
        options.epochs = options.epochs.value_or(1);
    }
    options.val_fraction = options.val_fraction.value_or(default_val_fraction(job.data().size()));

    return options;
}

} // namespace

TrainResult train(const JobOptions& options, TrainMonitor& monitor) {
    require_data(options);
    RunFolder::require_vacant(options.out);
    Job job(options, monitor);
    Sampler sampler(job.data(), options);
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
    report.options = resolved(job);
    monitor.planned(report);
    const ExportOptions saving{dtype_named(options.save_dtype).value_or(DType::F32), options.shard_size,
                               job.model().files().read_companions()};

    LoadedModel loaded(job, plans, monitor);
    Executable& training = loaded[0];
    Executable& evaluation = loaded[1];
    TrainResult result = TrainingLoop(report.options, sampler, training, evaluation, monitor).run(steps, rate);
    result.model = model_folder(options.out);
    export_model(job.model(), training, result.model, saving, monitor);
    return result;
}

} // namespace vernier
