#include "engine/jobs/training/trainer.h"

#include "engine/graph/purpose.h"
#include "engine/passes/training.h"

namespace vernier {

Trainer::Ports::Ports(const Executable& executable)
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

Trainer::Trainer(Executable& executable, Index seed, Index updates, Communicator& group)
    : executable_(&executable),
      group_(&group),
      feeder_(executable),
      ports_(executable),
      dropout_key_(RandomKey(seed).child("dropout")),
      rounding_key_(RandomKey(seed).child("rounding")),
      accumulates_(!executable.plan().graph.sources(Role::Gradient).empty()),
      first_optimizer_step_(executable.plan().first_optimizer_step()) {
    scalars_.step = static_cast<std::int32_t>(updates + 1);
    if (const std::optional<ops::LossScaling>& scaling = executable.plan().policy.loss_scaling;
        scaling && ports_.loss_scale) {
        executable.read(*ports_.loss_scale, bytes_of(scalars_.loss_scale));
        executable.wait();
        scalars_.loss_scale = scalars_.loss_scale > 0 ? scalars_.loss_scale : static_cast<float>(scaling->initial);
        executable.write(*ports_.loss_scale, bytes_of(scalars_.loss_scale));
        executable.wait();
    }
}

StepEvent Trainer::step(Index step, std::span<const Row> rows, double learning_rate, StepLimits limits, Probes* probes,
                        std::span<const Row> upcoming) {
    const Shard passes = own_passes(rows);
    ensure(accumulates_ || passes.count <= 1, "a step that does not accumulate is one pass");
    const Stopwatch stopwatch;
    StepEvent event{step, std::nan(""), std::nan(""), learning_rate, count_targets(rows)};
    event.loss_scale = scalars_.loss_scale;
    if (event.tokens == 0) {
        event.skip = StepEvent::Skip::NoTargets;
        return event;
    }

    double loss = 0;
    // A rank that has no rows still takes a pass, with no targets in it, to have its part in the sums.
    const Index last_pass = passes.first + std::max<Index>(passes.count - 1, 0);
    for (Index pass = passes.first; pass < last_pass; ++pass) {
        feed_pass(step, rows, pass);
        executable_->run_steps(0, first_optimizer_step_);
        feeder_.prefetch(from_pass(rows, pass + 1));
        executable_->read(ports_.loss, bytes_of(scalars_.loss));
        executable_->wait();
        loss += scalars_.loss;
    }
    loss = accumulates_ ? group_->sum_of(loss) : loss; // The plan itself sums that of the last pass.
    const auto targets = static_cast<double>(event.tokens);
    scalars_.learning_rate = static_cast<float>(learning_rate);
    scalars_.loss_limit =
        static_cast<float>(limits.loss * targets - loss); // NaN, which skips, if a loss was not finite
    scalars_.norm_limit = static_cast<float>(limits.grad_norm);
    scalars_.rounding_key = rounding_key_.child(step).bits();
    feed_pass(step, rows, last_pass);
    run_last_pass(probes, upcoming);

    event.loss = (loss + scalars_.loss) / targets;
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
        const StepEvent event = this->step(step, rows, 0, {}, probes);
        if (event.skip != StepEvent::Skip::NonFinite || !std::isfinite(event.loss) || !scaling ||
            scaling->is_on_floor(event.loss_scale)) {
            return event;
        }
    }
}

Shard Trainer::own_passes(std::span<const Row> rows) const {
    return shard_of(ceil_div(std::ssize(rows), batch()), group_->rank(), group_->ranks());
}

std::span<const Row> Trainer::from_pass(std::span<const Row> rows, Index pass) const {
    return rows.subspan(std::min(pass * batch(), std::ssize(rows)));
}

void Trainer::feed_pass(Index step, std::span<const Row> rows, Index pass) {
    if (accumulates_ && pass == own_passes(rows).first) {
        executable_->zero(Arena::Gradients);
    }
    if (const std::span<const Row> own = from_pass(rows, pass); own.empty()) {
        feeder_.feed_nothing(rows);
    } else {
        feeder_.feed(own);
    }
    scalars_.loss_weight = static_cast<float>(1.0 / static_cast<double>(count_targets(rows)));
    executable_->write(ports_.loss_weight, bytes_of(scalars_.loss_weight));
    if (ports_.random_key) {
        scalars_.random_key = dropout_key_.child(step).child(pass).bits();
        executable_->write(*ports_.random_key, bytes_of(scalars_.random_key));
    }
}

void Trainer::run_last_pass(Probes* probes, std::span<const Row> upcoming) {
    executable_->write(ports_.learning_rate, bytes_of(scalars_.learning_rate));
    executable_->write(ports_.loss_limit, bytes_of(scalars_.loss_limit));
    executable_->write(ports_.norm_limit, bytes_of(scalars_.norm_limit));
    if (ports_.step) {
        executable_->write(*ports_.step, bytes_of(scalars_.step));
    }
    if (ports_.rounding_key) {
        executable_->write(*ports_.rounding_key, bytes_of(scalars_.rounding_key));
    }
    if (probes != nullptr) {
        probes->run_steps(0, executable_->steps());
    } else {
        executable_->run();
    }
    feeder_.prefetch(from_pass(upcoming, own_passes(upcoming).first));
    executable_->read(ports_.loss, bytes_of(scalars_.loss));
    executable_->read(ports_.grad_norm, bytes_of(scalars_.grad_norm));
    executable_->read(ports_.gradient_scale, bytes_of(scalars_.gradient_scale));
    if (ports_.loss_scale) {
        executable_->read(*ports_.loss_scale, bytes_of(scalars_.loss_scale));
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
