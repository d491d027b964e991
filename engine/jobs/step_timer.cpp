#include "engine/jobs/step_timer.h"

#include "engine/models/weights.h"

namespace vernier {
namespace {

Dataset random_rows(Job& job) {
    const JobOptions& options = job.options();
    Dataset data;
    std::vector<std::int32_t> ids(options.seq.value_or(0));
    for (Index row = 0; row < options.batch * options.accumulate; ++row) {
        const RandomKey key = RandomKey(options.seed).child("random ids").child(row);
        for (Index i = 0; i < std::ssize(ids); ++i) {
            ids[i] = static_cast<std::int32_t>(key.below(job.model().config().vocabulary_size, i));
        }
        data.add({ids, ids});
    }
    return data;
}

/// A sampler always has some.
std::vector<Row> first_rows_with_targets(Sampler& sampler) {
    for (Index step = 1;; ++step) {
        if (const std::span<const Row> rows = sampler.rows_of(step); count_targets(rows) > 0) {
            return {rows.begin(), rows.end()};
        }
    }
}

} // namespace

std::vector<Index> launch_order(const Plan& plan, Index passes) {
    std::vector<Index> order;
    for (Index pass = 1; pass <= passes; ++pass) {
        const Index end = pass < passes ? plan.first_optimizer_step() : std::ssize(plan.steps);
        for (Index step = 0; step < end; ++step) {
            if (!plan.graph.nodes()[step].op->is_view()) {
                order.push_back(step);
            }
        }
    }
    return order;
}

StepTimer::StepTimer(Job& job, const std::vector<PlanPtr>& plans, Monitor& monitor)
    : monitor_(&monitor),
      device_(job.open_device()),
      memory_(device_, plans),
      executable_(plans.front(), memory_),
      trainer_(executable_, job.options().seed) {
    if (job.options().data.empty()) {
        random_data_ = random_rows(job);
        rows_ = random_data_.rows();
    } else {
        rows_ = first_rows_with_targets(sampler_.emplace(job.all_data(), job.options()));
    }
    for (const std::string& warning : device_.warnings()) {
        monitor.warn(warning);
    }
    load_weights(job.model(), executable_, job.options().seed, job.sparsity(), monitor);
}

StepEvent StepTimer::warm_up() {
    const std::optional<ops::LossScaling>& scaling = executable_.plan().policy.loss_scaling;
    StepEvent event = step();
    while (event.skipped() && std::isfinite(event.loss) && scaling && !scaling->is_on_floor(event.loss_scale)) {
        event = step();
    }
    return event;
}

StepEvent StepTimer::step() {
    monitor_->throw_if_stopped();
    return trainer_.step(1, rows_, 0, {}, nullptr, rows_);
}

Timeline StepTimer::timed_step() {
    return device_.time([this] { step(); });
}

} // namespace vernier
