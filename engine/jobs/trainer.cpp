#include "engine/jobs/trainer.h"

#include "engine/models/decoder.h"

#include <cmath>

namespace vernier {

Trainer::Trainer(Executable& executable, Index seed)
    : executable_(&executable),
      feeder_(executable),
      key_(RandomKey(seed).child("dropout")),
      accumulates_(!executable.plan().graph.sources(Role::Gradient).empty()),
      loss_weight_port_(executable.find(port::loss_weight)),
      learning_rate_port_(executable.find(port::learning_rate)),
      step_port_(executable.find(port::step)),
      loss_port_(executable.find(port::loss)),
      grad_norm_port_(executable.find(port::grad_norm)),
      random_key_port_(executable.plan().graph.find(port::random_key)) {}

StepEvent Trainer::step(Index step, std::span<const Row> rows, double learning_rate) {
    ensure(accumulates_ || std::ssize(rows) <= feeder_.batch(), "a step that does not accumulate is one pass");
    const Stopwatch stopwatch;
    const Index targets = count_targets(rows);
    if (targets == 0) {
        return {.step = step, .loss = std::nan(""), .grad_norm = std::nan(""), .lr = learning_rate, .skipped = true};
    }
    scalars_.loss_weight = static_cast<float>(1.0 / static_cast<double>(targets));
    scalars_.learning_rate = static_cast<float>(learning_rate);
    ++scalars_.updates;
    if (accumulates_) {
        executable_->zero(Arena::Gradients);
    }

    double loss = 0;
    for (Index pass = 0; !rows.empty(); ++pass) {
        rows = feeder_.feed(rows);
        scalars_.random_key = key_.child(step).child(pass).bits();
        write_scalars();
        executable_->run_passes();
        executable_->read(loss_port_, bytes_of(scalars_.loss));
        if (rows.empty()) {
            executable_->run_optimizer();
            executable_->read(grad_norm_port_, bytes_of(scalars_.grad_norm));
        }
        executable_->wait();
        loss += scalars_.loss;
    }
    return {step, loss / static_cast<double>(targets), scalars_.grad_norm, learning_rate, targets, stopwatch.seconds()};
}

void Trainer::write_scalars() {
    executable_->write(loss_weight_port_, bytes_of(scalars_.loss_weight));
    executable_->write(learning_rate_port_, bytes_of(scalars_.learning_rate));
    executable_->write(step_port_, bytes_of(scalars_.updates));
    if (random_key_port_) {
        executable_->write(*random_key_port_, bytes_of(scalars_.random_key));
    }
}

} // namespace vernier
