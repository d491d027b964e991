#include "engine/train/trainer.h"

#include "engine/graph/purpose.h"
#include "engine/passes/training.h"

namespace vernier {

Trainer::Controls::Controls(const Executable& executable)
    : loss_weight(executable.find(port::loss_weight)),
      learning_rate(executable.find(port::learning_rate)),
      loss_limit(executable.find(port::loss_limit)),
      norm_limit(executable.find(port::norm_limit)),
      loss(executable.find(port::loss)),
      grad_norm(executable.find(port::grad_norm)),
      gradient_scale(executable.find(port::gradient_scale)),
      step(executable.plan().graph.find(port::step)),
      random_key(executable.plan().graph.find(port::random_key)),
      rounding_key(executable.plan().graph.find(port::rounding_key)),
      loss_scale(executable.plan().graph.find(port::loss_scale)) {}

Trainer::Trainer(LoadedPlan& executable, Index seed, Index updates, Communicator& group)
    : executable_(&executable),
      group_(&group),
      feeder_(executable),
      controls_(executable),
      dropout_key_(RandomKey(seed).child("dropout")),
      rounding_key_(RandomKey(seed).child("rounding")),
      accumulates_(!executable.plan().graph.sources(Role::Gradient).empty()),
      first_optimizer_step_(executable.plan().first_optimizer_step()) {
    scalars_.step = static_cast<std::int32_t>(updates + 1);
    if (const std::optional<ops::LossScaling>& scaling = executable.plan().policy.loss_scaling;
        scaling && controls_.loss_scale) {
        executable.read(*controls_.loss_scale, bytes_of(scalars_.loss_scale));
        executable.wait();
        scalars_.loss_scale = scalars_.loss_scale > 0 ? scalars_.loss_scale : static_cast<float>(scaling->initial);
        executable.write(*controls_.loss_scale, bytes_of(scalars_.loss_scale));
        executable.wait();
    }
}

StepEvent Trainer::step(Index step, std::span<const Row> rows, double learning_rate, StepLimits limits, Probes* probes,
                        std::span<const Row> upcoming) {
    const Stopwatch stopwatch;
    StepEvent event{step, std::nan(""), std::nan(""), learning_rate, count_targets(rows)};
    event.loss_scale = scalars_.loss_scale;
    event.all_tokens = count_processed(rows);
    if (event.tokens == 0) {
        event.skip = StepEvent::Skip::NoTargets;
        return event;
    }

    if (rehearses) {
        feeder_.rehearse(rows, *group_);
    }
    double loss = 0;
    MetricSums sums(executable_->objective().metrics());
    const Shard own = own_rows(rows);
    MicroBatch batch = own.count > 0 ? feeder_.at(rows, own.first) : MicroBatch{rows, own.first, true};
    for (; !batch.is_idle && batch.end() < own.first + own.count; batch = feeder_.at(rows, batch.end())) {
        ensure(accumulates_, "a step that does not accumulate is one micro-batch");
        feed(step, rows, batch);
        executable_->run_steps(0, first_optimizer_step_);
        feeder_.prefetch(feeder_.at(rows, batch.end()));
        executable_->read(controls_.loss, bytes_of(scalars_.loss));
        feeder_.read_measured();
        executable_->wait();
        feeder_.measure(batch, sums);
        loss += scalars_.loss;
    }
    loss = accumulates_ ? group_->sum_of(loss) : loss; // The plan itself sums that of the last.
    const auto terms = static_cast<double>(executable_->objective().count(rows));
    scalars_.learning_rate = static_cast<float>(learning_rate);
    scalars_.loss_limit = static_cast<float>(limits.loss * terms - loss); // NaN, which skips, if a loss was not finite
    scalars_.norm_limit = static_cast<float>(limits.grad_norm);
    scalars_.rounding_key = rounding_key_.child(step).bits();
    feed(step, rows, batch);
    run_to_the_end(probes, upcoming);

    if (!sums.numbers().empty()) {
        feeder_.measure(batch, sums);
        group_->sum(sums.numbers());
        event.metrics = sums.means();
    }
    event.loss = (loss + scalars_.loss) / terms;
    event.grad_norm = scalars_.grad_norm;
    event.skip = skip_of(event);
    scalars_.step += event.skipped() ? 0 : 1;
    event.seconds = stopwatch.seconds();
    return event;
}

StepEvent Trainer::settled_step(Index step, std::span<const Row> rows, const Monitor& monitor, Probes* probes) {
    const std::optional<ops::LossScaling>& scaling = executable_->plan().policy.loss_scaling;
    while (true) {
        monitor.throw_if_stopped();
        StepEvent event = this->step(step, rows, 0, {}, probes);
        if (event.skip != StepEvent::Skip::NonFinite || !std::isfinite(event.loss) || !scaling ||
            scaling->is_on_floor(event.loss_scale)) {
            return event;
        }
    }
}

Shard Trainer::own_rows(std::span<const Row> rows) const {
    return rows_of_rank(std::ssize(rows), executable_->shape().rows, *group_);
}

void Trainer::feed(Index step, std::span<const Row> rows, const MicroBatch& batch) {
    if (accumulates_ && batch.first == own_rows(rows).first) {
        executable_->zero(Arena::Gradients);
    }
    feeder_.feed(batch);
    scalars_.loss_weight = static_cast<float>(1.0 / static_cast<double>(executable_->objective().count(rows)));
    executable_->write(controls_.loss_weight, bytes_of(scalars_.loss_weight));
    if (controls_.random_key) {
        scalars_.random_key = dropout_key_.child(step).child(batch.first / executable_->shape().rows).bits();
        executable_->write(*controls_.random_key, bytes_of(scalars_.random_key));
    }
}

void Trainer::run_to_the_end(Probes* probes, std::span<const Row> upcoming) {
    executable_->write(controls_.learning_rate, bytes_of(scalars_.learning_rate));
    executable_->write(controls_.loss_limit, bytes_of(scalars_.loss_limit));
    executable_->write(controls_.norm_limit, bytes_of(scalars_.norm_limit));
    if (controls_.step) {
        executable_->write(*controls_.step, bytes_of(scalars_.step));
    }
    if (controls_.rounding_key) {
        executable_->write(*controls_.rounding_key, bytes_of(scalars_.rounding_key));
    }
    if (probes != nullptr) {
        probes->run_steps(0, executable_->steps());
    } else {
        executable_->run();
    }
    feeder_.prefetch(feeder_.at(upcoming, own_rows(upcoming).first));
    executable_->read(controls_.loss, bytes_of(scalars_.loss));
    executable_->read(controls_.grad_norm, bytes_of(scalars_.grad_norm));
    executable_->read(controls_.gradient_scale, bytes_of(scalars_.gradient_scale));
    feeder_.read_measured();
    if (controls_.loss_scale) {
        executable_->read(*controls_.loss_scale, bytes_of(scalars_.loss_scale));
    }
    executable_->wait();
}

StepEvent::Skip Trainer::skip_of(const StepEvent& event) const {
    if (!std::isnan(scalars_.gradient_scale)) {
        return StepEvent::Skip::No;
    }
    return std::isfinite(event.loss) && std::isfinite(event.grad_norm) ? StepEvent::Skip::Outlier
                                                                       : StepEvent::Skip::NonFinite;
}

} // namespace vernier
