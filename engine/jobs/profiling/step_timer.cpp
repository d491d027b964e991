#include "engine/jobs/profiling/step_timer.h"

#include "engine/jobs/data/example_data.h"

namespace vernier {
namespace {

Dataset random_rows(Job& job) {
    const JobOptions& options = job.options();
    if (job.model().network() != nullptr) {
        return random_examples(*job.model().network(), options.rows_per_rank(), RandomKey(options.seed));
    }
    Dataset data;
    std::vector<std::int32_t> ids(options.seq.value_or(0));
    for (Index row = 0; row < options.rows_per_rank(); ++row) {
        const RandomKey key = RandomKey(options.seed).child("random ids").child(row);
        for (Index i = 0; i < std::ssize(ids); ++i) {
            ids[i] = static_cast<std::int32_t>(key.below(job.model().config().vocabulary_size, i));
        }
        data.add({ids, ids});
    }
    return data;
}

/// A sampler always has some.
std::vector<Row> first_rows_with_targets(Sampler& sampler, Index most) {
    for (Index step = 1;; ++step) {
        if (const std::span<const Row> rows = first_of(sampler.rows_of(step), most); count_targets(rows) > 0) {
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

void refuse_memory_checks(const JobOptions& options) {
    if (options.check_memory) {
        throw bad_input("--check-memory waits after every op, so its times would mean nothing; leave it out");
    }
}

void warn_if_timed_alone(const JobOptions& options, Monitor& monitor) {
    if (options.ranks > 1) {
        monitor.warn(fmt::format("this times one of the {} ranks by itself, with no communication; `vernier plan "
                                 "--scaling` predicts that",
                                 options.ranks));
    }
}

StepTimer::StepTimer(Job& job, const std::vector<PlanPtr>& plans, Monitor& monitor)
    : monitor_(&monitor),
      loaded_(job, plans, std::make_unique<TimedDevice>(job.open_device()), monitor),
      trainer_(loaded_[0], job.options().seed) {
    if (job.options().data.empty()) {
        random_data_ = random_rows(job);
        rows_ = random_data_.rows();
    } else {
        rows_ = first_rows_with_targets(sampler_.emplace(job.all_data(), job.options()), job.options().rows_per_rank());
    }
    warn_if_timed_alone(job.options(), monitor);
}

StepEvent StepTimer::warm_up() {
    return trainer_.settled_step(1, rows_, *monitor_);
}

StepEvent StepTimer::step() {
    monitor_->throw_if_stopped();
    return trainer_.step(1, rows_, 0, {}, nullptr, rows_);
}

Timeline StepTimer::timed_step() {
    return static_cast<TimedDevice&>(loaded_[0].device()).time([this] { step(); });
}

Executable& StepTimer::begin_pass() {
    trainer_.feed_pass(1, rows_, 0);
    return loaded_[0];
}

} // namespace vernier
