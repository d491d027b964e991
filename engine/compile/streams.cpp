#include "engine/compile/streams.h"

#include <algorithm>
#include <set>

namespace vernier {
namespace {

/// The slots that some steps touch.
struct Footprint {
    std::set<Index> reads;
    std::set<Index> writes;

    void add(const Plan& plan, Index step) {
        const Node& node = plan.graph.nodes()[step];
        for (const ValueId id : node.inputs) {
            reads.insert(plan.slot_of_value[index_of(id)]);
        }
        for (const ValueId id : node.outputs) {
            writes.insert(plan.slot_of_value[index_of(id)]);
        }
        if (const std::optional<Index> workspace = plan.steps[step].workspace_slot) {
            writes.insert(*workspace);
        }
    }

    /// Whether either writes what the other touches. `meet` says whether two sets of slots share memory.
    template <class Meet>
    [[nodiscard]] bool conflicts_with(const Footprint& other, const Meet& meet) const {
        return meet(writes, other.writes) || meet(writes, other.reads) || meet(reads, other.writes);
    }
};

Footprint footprint_of(const Plan& plan, const Task& task) {
    Footprint footprint;
    for (const Index step : task.steps) {
        footprint.add(plan, step);
    }
    return footprint;
}

std::vector<Task> gather_tasks(const Plan& plan) {
    const auto share_a_slot = [](const std::set<Index>& few, const std::set<Index>& many) {
        return std::ranges::any_of(few, [&](Index slot) { return many.contains(slot); });
    };
    std::vector<Task> tasks;
    Footprint of_task;
    for (Index step = 0; step < std::ssize(plan.steps); ++step) {
        if (plan.graph.nodes()[step].op->is_view()) {
            continue;
        }
        const KernelChoice& kernel = plan.steps[step].kernel;
        const bool joins = kernel.takes_many && !tasks.empty() &&
                           plan.steps[tasks.back().steps.back()].kernel.name == kernel.name &&
                           !footprint_of(plan, {{step}}).conflicts_with(of_task, share_a_slot);
        if (!joins) {
            tasks.emplace_back();
            of_task = {};
        }
        tasks.back().steps.push_back(step);
        if (kernel.takes_many) {
            of_task.add(plan, step);
        }
    }
    return tasks;
}

/// Predicts when tasks run. They start in the plan's order, which was chosen to keep little memory live.
class Timeline {
public:
    struct Interval {
        double start, end;
    };

    Timeline(const Plan& plan, const Gpu& gpu)
        : plan_(&plan),
          gpu_(&gpu),
          exchanges_(
              std::ranges::any_of(plan.graph.nodes(), [](const Node& node) { return node.op->is_collective(); })),
          free_at_(plan.device.streams),
          written_at_(plan.slots.size()),
          touched_until_(plan.slots.size()) {}

    Interval place(Task& task, const Footprint& footprint) {
        for (const Index slot : footprint.reads) {
            now_ = std::max(now_, written_at_[slot]);
        }
        for (const Index slot : footprint.writes) {
            now_ = std::max(now_, touched_until_[slot]);
        }
        // Of the streams that are free in time, the last to finish most likely made the operands, and so needs no wait.
        const auto stream = std::ranges::min_element(
            streams_for(task), {}, [&](double free) { return std::pair(std::max(free, now_), -free); });
        task.stream = &*stream - free_at_.data();
        now_ = std::max(now_, *stream);
        *stream = now_ + seconds(task);
        for (const Index slot : footprint.reads) {
            touched_until_[slot] = std::max(touched_until_[slot], *stream);
        }
        for (const Index slot : footprint.writes) {
            touched_until_[slot] = written_at_[slot] = *stream;
        }
        return {now_, *stream};
    }

private:
    /// Exchanges have the last to themselves. That keeps them in one order on every rank, and no kernel behind them.
    [[nodiscard]] std::span<double> streams_for(const Task& task) {
        const std::span all(free_at_);
        if (plan_->graph.nodes()[task.steps.front()].op->is_collective()) {
            return all.last(1);
        }
        return all.first(all.size() - (exchanges_ && all.size() > 1 ? 1 : 0));
    }

    [[nodiscard]] double seconds(const Task& task) const {
        Cost cost;
        for (const Index step : task.steps) {
            cost.flops += plan_->steps[step].cost.flops;
            cost.bytes += plan_->steps[step].cost.bytes;
        }
        return gpu_->seconds(cost, plan_->graph.nodes()[task.steps.front()].arithmetic.input);
    }

    const Plan* plan_;
    const Gpu* gpu_;
    bool exchanges_;
    double now_ = 0;
    std::vector<double> free_at_;       ///< Of each stream.
    std::vector<double> written_at_;    ///< Of each slot.
    std::vector<double> touched_until_; ///< Of each slot.
};

/// Whether some stream may have a task up to `task` that is not known to be done.
bool has_pending(const std::vector<Index>& done, const std::vector<Index>& latest, Index task) {
    return !std::ranges::equal(done, latest, [&](Index known, Index last) { return known >= std::min(last, task); });
}

void keep_until(Plan& plan, const std::set<Index>& slots, Index step) {
    for (const Index slot : slots) {
        plan.slots[slot].last_step = std::max(plan.slots[slot].last_step, step);
    }
}

} // namespace

void assign_streams(Plan& plan, const Gpu& gpu) {
    plan.tasks = gather_tasks(plan);
    Timeline timeline(plan, gpu);
    std::vector<Footprint> footprints;
    std::vector<Timeline::Interval> times;
    times.reserve(plan.tasks.size());
    for (Task& task : plan.tasks) {
        times.push_back(timeline.place(task, footprints.emplace_back(footprint_of(plan, task))));
    }
    for (std::size_t i = 0; i < times.size(); ++i) {
        const auto after = std::ranges::lower_bound(times, times[i].end, {}, &Timeline::Interval::start);
        const Index last_overlapped = plan.tasks[after - times.begin() - 1].steps.back();
        keep_until(plan, footprints[i].reads, last_overlapped);
        keep_until(plan, footprints[i].writes, last_overlapped);
    }
}

void gather_sweeps(Plan& plan) {
    plan.sweeps = gather_tasks(plan);
    std::erase_if(plan.sweeps, [](const Task& task) { return task.steps.size() == 1; });
    for (const Task& sweep : plan.sweeps) {
        const Footprint footprint = footprint_of(plan, sweep);
        keep_until(plan, footprint.reads, sweep.steps.back());
        keep_until(plan, footprint.writes, sweep.steps.back());
    }
}

void add_waits(Plan& plan) {
    const auto overlap = [&](const std::set<Index>& these, const std::set<Index>& those) {
        return std::ranges::any_of(these, [&](Index a) {
            return std::ranges::any_of(those, [&](Index b) { return plan.slots[a].overlaps(plan.slots[b]); });
        });
    };
    // For each stream, the last of its tasks that is known to be done.
    using Clock = std::vector<Index>;
    std::vector<Clock> of_stream(plan.device.streams, Clock(plan.device.streams, -1));
    Clock latest(plan.device.streams, -1);
    std::vector<Clock> after_task;
    std::vector<Footprint> footprints;
    for (Index i = 0; i < std::ssize(plan.tasks); ++i) {
        Task& task = plan.tasks[i];
        footprints.push_back(footprint_of(plan, task));
        Clock& done = of_stream[task.stream];
        for (Index earlier = i - 1; has_pending(done, latest, earlier); --earlier) {
            if (earlier > done[plan.tasks[earlier].stream] &&
                footprints[i].conflicts_with(footprints[earlier], overlap)) {
                task.waits.push_back(earlier);
                std::ranges::transform(done, after_task[earlier], done.begin(), std::ranges::max);
            }
        }
        done[task.stream] = latest[task.stream] = i;
        after_task.push_back(done);
    }
}

} // namespace vernier
