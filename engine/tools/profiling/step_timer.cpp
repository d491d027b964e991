#include "engine/tools/profiling/step_timer.h"

#include "engine/data/records/preference_row.h"
#include "engine/models/network_model.h"
#include "engine/models/open_model.h"

namespace vernier {
namespace {

Dataset random_rows(const Workload& workload) {
    const RunOptions& options = workload.config.recorded;
    if (network_of(*workload.model) != nullptr) {
        return random_examples(*network_of(*workload.model), options.rows_per_rank(), RandomKey(options.seed));
    }
    Dataset data;
    std::vector<std::int32_t> ids(options.seq.value_or(0));
    for (Index row = 0; row < options.rows_per_rank(); ++row) {
        const RandomKey key = RandomKey(options.seed).child("random ids").child(row);
        for (Index i = 0; i < std::ssize(ids); ++i) {
            ids[i] = static_cast<std::int32_t>(key.below(language_model(*workload.model).config().vocabulary_size, i));
        }
        std::vector<std::int32_t> labels = ids;
        labels[0] = no_label;
        const Row sequence{ids, labels};
        const RowForm form = workload.data.form;
        data.add(form == RowForm::Examples ? Row{ids, ids}
                                           : join_answers(sequence, form == RowForm::Pairs ? sequence : Row{}).row());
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

std::vector<Index> launch_order(const Plan& plan, Index micro_batches) {
    std::vector<Index> order;
    for (Index left = micro_batches; left > 0; --left) {
        const Index end = left > 1 ? plan.first_optimizer_step() : std::ssize(plan.steps);
        for (Index step = 0; step < end; ++step) {
            if (!plan.graph.nodes()[step].op->is_view()) {
                order.push_back(step);
            }
        }
    }
    return order;
}

void refuse_memory_checks(const RunOptions& options) {
    if (options.check_memory) {
        throw bad_input("--check-memory waits after every op, so its times would mean nothing; leave it out");
    }
}

void warn_if_timed_alone(const RunOptions& options, Monitor& monitor) {
    if (options.ranks > 1) {
        monitor.warn(fmt::format("this times one of the {} ranks by itself, with no communication; `vernier plan "
                                 "--scaling` predicts that",
                                 options.ranks));
    }
}

StepTimer::StepTimer(const Workload& workload, const PlanSet& plans, Monitor& monitor)
    : monitor_(&monitor),
      loaded_(workload, plans, std::make_unique<TimedDevice>(workload.config.device.open(monitor)), monitor),
      trainer_(loaded_[0], workload.config.seed) {
    if (workload.config.recorded.data.empty()) {
        random_data_ = random_rows(workload);
        rows_ = random_data_.rows();
    } else {
        rows_ = first_rows_with_targets(sampler_.emplace(workload.data, workload.config.sampling),
                                        workload.config.batch.rank_rows);
    }
    warn_if_timed_alone(workload.config.recorded, monitor);
}

StepEvent StepTimer::warm_up() {
    StepEvent event = trainer_.settled_step(1, rows_, *monitor_);
    trainer_.rehearses = false; // A timeline is of the plan's own launches.
    return event;
}

StepEvent StepTimer::step() {
    monitor_->throw_if_stopped();
    return trainer_.step(1, rows_, 0, {}, nullptr, rows_);
}

Timeline StepTimer::timed_step() {
    return static_cast<TimedDevice&>(loaded_[0].device()).time([this] { step(); });
}

Load StepTimer::load() {
    const Index count = micro_batches();
    if (!loaded_[0].shape().is_ragged()) {
        return {static_cast<double>(count)};
    }
    Index ends = 0; // Twice the sum of a record's positions from 1 is its length squared, and once more.
    for (const Row& row : rows_) {
        for (Index i = 0; i < std::ssize(row.ids); ++i) {
            ends += 1 + (row.positions.empty() ? i : row.positions[i]);
        }
    }
    const Index tokens = count_processed(rows_);
    return {static_cast<double>(count), Counts{ceil_div(tokens, count), ceil_div(count_targets(rows_), count)},
            2 * ends / tokens - 1};
}

Executable& StepTimer::begin_micro_batch() {
    trainer_.feed(1, rows_, micro_batch_at(rows_, 0, loaded_[0].shape()));
    return loaded_[0];
}

} // namespace vernier
