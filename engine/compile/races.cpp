#include "engine/compile/races.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace vernier {
namespace {

using Fault = std::optional<std::string>;

bool writes_over(const Plan& plan, Index step, const Slot& slot) {
    const std::optional<Index> workspace = plan.steps[step].workspace_slot;
    return (workspace && plan.slots[*workspace].overlaps(slot)) ||
           std::ranges::any_of(plan.graph.nodes()[step].outputs,
                               [&](ValueId id) { return plan.slot(id).overlaps(slot); });
}

bool disturbs(const Plan& plan, Index writer, Index other) {
    const auto is_hit = [&](ValueId id) { return writes_over(plan, writer, plan.slot(id)); };
    const Node& node = plan.graph.nodes()[other];
    const std::optional<Index> workspace = plan.steps[other].workspace_slot;
    return std::ranges::any_of(node.inputs, is_hit) || std::ranges::any_of(node.outputs, is_hit) ||
           (workspace && writes_over(plan, writer, plan.slots[*workspace]));
}

Fault find_race_between(const Plan& plan, const Task& earlier, const Task& later) {
    for (const Index a : earlier.steps) {
        for (const Index b : later.steps) {
            if (a < b && (disturbs(plan, a, b) || disturbs(plan, b, a))) {
                return fmt::format("steps {} and {} could run at once on the same memory", a, b);
            }
        }
    }
    return std::nullopt;
}

bool covers_steps(const Plan& plan) {
    std::vector<Index> in_tasks;
    for (const Task& task : plan.tasks) {
        in_tasks.insert(in_tasks.end(), task.steps.begin(), task.steps.end());
    }
    std::vector<Index> to_run;
    for (Index step = 0; step < std::ssize(plan.steps); ++step) {
        if (!plan.graph.nodes()[step].op->is_view()) {
            to_run.push_back(step);
        }
    }
    return in_tasks == to_run;
}

} // namespace

std::optional<std::string> find_race(const Plan& plan) {
    if (!plan.tasks.empty() && !covers_steps(plan)) {
        return "the tasks are not the steps, in order";
    }
    // For each task, those before it that may still be running when it starts.
    std::vector<std::vector<Index>> unfinished;
    std::map<Index, Index> last_on_stream;
    for (Index i = 0; i < std::ssize(plan.tasks); ++i) {
        const Task& task = plan.tasks[i];
        std::vector<Index> follows = task.waits;
        if (last_on_stream.contains(task.stream)) {
            follows.push_back(last_on_stream[task.stream]);
        }
        last_on_stream[task.stream] = i;
        if (std::ranges::any_of(follows, [&](Index before) { return before >= i; })) {
            return fmt::format("task {} waits for a later one", i);
        }
        // Only what the latest of those leaves open can still run. So do this task's own steps, which run at once.
        const Index latest = follows.empty() ? -1 : std::ranges::max(follows);
        std::vector<Index> open = latest < 0 ? std::vector<Index>{} : unfinished[latest];
        std::ranges::copy(std::views::iota(latest + 1, i + 1), std::back_inserter(open));
        std::vector<Index> running;
        for (const Index other : open) {
            const auto implies_done = [&](Index before) {
                return other == before || (other < before && !std::ranges::binary_search(unfinished[before], other));
            };
            if (std::ranges::any_of(follows, implies_done)) {
                continue;
            }
            if (Fault fault = find_race_between(plan, plan.tasks[other], task)) {
                return fault;
            }
            running.push_back(other);
        }
        unfinished.push_back(std::move(running));
    }
    return std::nullopt;
}

} // namespace vernier
