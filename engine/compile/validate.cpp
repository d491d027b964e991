#include "engine/compile/validate.h"

#include "engine/memory/validator.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ranges>

namespace vernier {
namespace {

using Fault = std::optional<std::string>;

struct Access {
    const Slot* slot;
    Index step;
    bool writes;
};

void add_accesses(const Plan& plan, const Task& task, std::vector<Access>& all) {
    for (const Index step : task.steps) {
        for (const ValueId id : plan.graph.nodes()[step].inputs) {
            all.push_back({&plan.slot(id), step, false});
        }
        for (const ValueId id : plan.graph.nodes()[step].outputs) {
            all.push_back({&plan.slot(id), step, true});
        }
        if (const std::optional<Index> workspace = plan.steps[step].workspace_slot) {
            all.push_back({&plan.slots[*workspace], step, true});
        }
    }
}

/// In the order of addresses, since the optimizer's task has thousands of steps.
Fault find_race_between(const Plan& plan, const Task& earlier, const Task& later) {
    std::vector<Access> all;
    add_accesses(plan, earlier, all);
    add_accesses(plan, later, all);
    std::erase_if(all, [](const Access& each) { return each.slot->bytes == 0; });
    std::ranges::sort(all, {}, [](const Access& each) { return std::pair(each.slot->arena, each.slot->offset); });
    std::vector<Access> open_writes;
    std::vector<Access> open_accesses;
    for (const Access& access : all) {
        std::vector<Access>& rivals = access.writes ? open_accesses : open_writes;
        std::erase_if(rivals, [&](const Access& other) { return !other.slot->overlaps(*access.slot); });
        for (const Access& other : rivals) {
            if (other.step != access.step) {
                return fmt::format("steps {} and {} could run at once on the same memory",
                                   std::min(other.step, access.step), std::max(other.step, access.step));
            }
        }
        open_accesses.push_back(access);
        if (access.writes) {
            open_writes.push_back(access);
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

/// Describes the first two steps of a plan that could run at once though one writes memory that the other touches. If
/// there are none, every order that its tasks allow gives the results of the steps' own order.
Fault find_race(const Plan& plan) {
    if (!plan.tasks.empty() && !covers_steps(plan)) {
        return "the tasks are not the steps, in order";
    }
    for (const Task& sweep : plan.sweeps) {
        if (Fault fault = find_race_between(plan, sweep, sweep)) {
            return fault;
        }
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

Fault find_packing_fault(const Plan& plan, Arena arena) {
    std::vector<Span> spans;
    std::vector<Index> offsets;
    for (const Slot& slot : plan.slots) {
        if (slot.arena == arena) {
            spans.push_back({slot.bytes + 2 * plan.canary_bytes, slot.first_step, slot.last_step});
            offsets.push_back(slot.offset - plan.canary_bytes);
        }
    }
    return find_placement_fault(spans, offsets, plan.arenas[arena].bytes, plan.alignment, plan.device.largest_buffer());
}

bool coincide(const Slot& a, const Slot& b) {
    return a.arena == b.arena && a.offset == b.offset && a.bytes == b.bytes;
}

/// Tracks which values memory still holds, step by step.
class Replay {
public:
    explicit Replay(const Plan& plan) : plan_(&plan), graph_(&plan.graph), intact_(plan.graph.values().size()) {
        for (const ValueId id : graph_->value_ids()) {
            if (!(*graph_)[id].producer) {
                write(plan.slot(id), {id});
            }
        }
    }

    Fault run(Index step) {
        const Node& node = graph_->nodes()[step];
        if (Fault fault = find_lost(node.inputs)) {
            return fault;
        }
        if (node.op->is_view()) {
            return view(node.inputs[0], node.outputs[0]);
        }
        if (Fault fault = find_clash(node)) {
            return fault;
        }
        for (const ValueId output : node.outputs) {
            write(plan_->slot(output), {output});
        }
        if (const std::optional<Index> workspace = plan_->steps[step].workspace_slot) {
            const Slot& slot = plan_->slots[*workspace];
            if (std::ranges::any_of(node.inputs, [&](ValueId id) { return slot.overlaps(plan_->slot(id)); })) {
                return "the workspace lies on an input";
            }
            write(slot, {});
        }
        return find_lost(node.outputs);
    }

    /// What the host and the next run count on.
    [[nodiscard]] Fault finish() const {
        std::set<ValueId> replaced;
        std::vector<ValueId> kept;
        for (const Update& update : graph_->updates()) {
            if (!coincide(plan_->slot(update.state), plan_->slot(update.next))) {
                return fmt::format("{} is not updated in place", (*graph_)[update.state].name);
            }
            replaced.insert(update.state);
            kept.push_back(update.next);
        }
        std::ranges::copy_if(graph_->value_ids(), std::back_inserter(kept), [&](ValueId id) {
            return !(*graph_)[id].producer && is_persistent((*graph_)[id].role) && !replaced.contains(id);
        });
        for (const Output& output : graph_->outputs()) {
            kept.push_back(output.value);
        }
        return find_lost(kept);
    }

private:
    struct Extent {
        Index bytes;
        std::vector<ValueId> values;
    };

    [[nodiscard]] Fault find_lost(const std::vector<ValueId>& values) const {
        for (const ValueId id : values) {
            if (!intact_[index_of(id)] || plan_->slot(id).bytes < (*graph_)[id].type.bytes()) {
                return fmt::format("memory does not hold {}", (*graph_)[id].name);
            }
        }
        return std::nullopt;
    }

    /// An output may lie on an input only exactly, in the same dtype, and only where the op allows it.
    [[nodiscard]] Fault find_clash(const Node& node) const {
        const std::vector<Overwrite> allowed = node.op->overwrites(graph_->types(node.inputs));
        for (Index out = 0; out < std::ssize(node.outputs); ++out) {
            for (Index in = 0; in < std::ssize(node.inputs); ++in) {
                const Slot& written = plan_->slot(node.outputs[out]);
                const Slot& read = plan_->slot(node.inputs[in]);
                const bool alike = (*graph_)[node.outputs[out]].type.dtype == (*graph_)[node.inputs[in]].type.dtype;
                const auto is_this = [&](Overwrite o) { return alike && o.output == out && o.input == in; };
                if (written.overlaps(read) && !(coincide(written, read) && std::ranges::any_of(allowed, is_this))) {
                    return fmt::format("{} is written over {}", (*graph_)[node.outputs[out]].name,
                                       (*graph_)[node.inputs[in]].name);
                }
            }
        }
        return std::nullopt;
    }

    Fault view(ValueId of, ValueId id) {
        const Slot& slot = plan_->slot(id);
        if (!coincide(slot, plan_->slot(of))) {
            return fmt::format("the view {} is not where its input is", (*graph_)[id].name);
        }
        contents_[slot.arena][slot.offset].values.push_back(id);
        intact_[index_of(id)] = true;
        return std::nullopt;
    }

    void write(const Slot& slot, const std::vector<ValueId>& values) {
        std::map<Index, Extent>& extents = contents_[slot.arena];
        auto it = extents.lower_bound(slot.offset);
        if (it != extents.begin() && std::prev(it)->first + std::prev(it)->second.bytes > slot.offset) {
            --it;
        }
        for (; it != extents.end() && it->first < slot.offset + slot.bytes; it = extents.erase(it)) {
            set_intact(it->second.values, false);
        }
        extents[slot.offset] = {slot.bytes, values};
        set_intact(values, true);
    }

    void set_intact(const std::vector<ValueId>& values, bool intact) {
        for (const ValueId id : values) {
            intact_[index_of(id)] = intact;
        }
    }

    const Plan* plan_;
    const Graph* graph_;
    std::vector<bool> intact_;
    PerArena<std::map<Index, Extent>> contents_; ///< By offset.
};

} // namespace

std::optional<std::string> find_plan_fault(const Plan& plan) {
    for (const Arena arena : all_arenas) {
        if (const Fault fault = find_packing_fault(plan, arena)) {
            return fmt::format("in the {} arena, {}", name_of(arena), *fault);
        }
    }
    Replay replay(plan);
    for (Index step = 0; step < std::ssize(plan.steps); ++step) {
        if (const Fault fault = replay.run(step)) {
            return fmt::format("at step {}, {}", step, *fault);
        }
    }
    if (const Fault fault = replay.finish()) {
        return fmt::format("after the run, {}", *fault);
    }
    return find_race(plan);
}

} // namespace vernier
