#include "engine/compile/slots.h"

#include "engine/core/error.h"
#include "engine/core/units.h"
#include "engine/memory/packing.h"
#include "engine/passes/distribute.h"

#include <algorithm>
#include <map>

namespace vernier {
namespace {

Arena arena_for(Role role) {
    switch (role) {
    case Role::Parameter:
        return Arena::Weights;
    case Role::Gradient:
        return Arena::Gradients;
    case Role::Master:
    case Role::OptimizerState:
        return Arena::Optimizer;
    case Role::Cache:
        return Arena::KvCache;
    default:
        return Arena::Activations;
    }
}

class SlotAssigner {
public:
    SlotAssigner(Plan& plan, bool reuse)
        : plan_(&plan), graph_(&plan.graph), reuse_(reuse), needed_until_(plan.graph.values().size()) {
        plan.slot_of_value.assign(needed_until_.size(), unassigned);
        for (const Update& update : graph_->updates()) {
            state_of_[before_collectives(*graph_, update.next)] = update.state;
        }
        find_last_uses();
    }

    void assign_sources() {
        for (const ValueId id : graph_->value_ids()) {
            if (!(*graph_)[id].producer) {
                move_in(id, new_slot((*graph_)[id].type.bytes(), 0));
            }
        }
    }

    void assign_step(Index step) {
        const Node& node = graph_->nodes()[step];
        if (node.op->is_view() || node.op->is_collective()) {
            for (std::size_t i = 0; i < node.outputs.size(); ++i) {
                move_in(node.outputs[i], slot_of(node.inputs[i]));
            }
        }
        for (const ValueId output : node.outputs) {
            // The validator checks that nothing still needs the old state, and that the op may write over it.
            if (const auto update = state_of_.find(output); update != state_of_.end()) {
                move_in(output, slot_of(update->second));
            }
        }
        for (const Overwrite& overwrite : node.op->overwrites(graph_->types(node.inputs))) {
            if (reuse_ && can_overwrite(node, overwrite, step)) {
                move_in(node.outputs[overwrite.output], slot_of(node.inputs[overwrite.input]));
            }
        }
        for (const ValueId output : node.outputs) {
            if (slot_of(output) == unassigned) {
                move_in(output, new_slot((*graph_)[output].type.bytes(), step));
            }
        }
        if (const Index bytes = plan_->steps[step].kernel.workspace_bytes; bytes > 0) {
            plan_->steps[step].workspace_slot = new_slot(bytes, step);
        }
    }

    /// What is needed after the run lives to its last step.
    void close_lifetimes() {
        for (Slot& slot : plan_->slots) {
            slot.last_step = std::min(reuse_ ? slot.last_step : after_run(), std::max<Index>(after_run() - 1, 0));
        }
    }

private:
    static constexpr Index unassigned = -1;

    [[nodiscard]] Index after_run() const { return std::ssize(graph_->nodes()); }
    [[nodiscard]] Index slot_of(ValueId id) const { return plan_->slot_of_value[index_of(id)]; }

    void find_last_uses() {
        const Uses uses(*graph_);
        for (const ValueId id : graph_->value_ids()) {
            if (uses.escapes(id) || is_persistent((*graph_)[id].role)) {
                needed_until_[index_of(id)] = after_run();
            } else if (!uses.readers(id).empty()) {
                needed_until_[index_of(id)] = index_of(uses.readers(id).back());
            }
        }
        // Replaced state dies with its last reader, so the way to its successor can take several steps in place.
        for (const Update& update : graph_->updates()) {
            if (!uses.readers(update.state).empty() && !uses.escapes(update.state)) {
                needed_until_[index_of(update.state)] = index_of(uses.readers(update.state).back());
            }
        }
    }

    [[nodiscard]] bool can_overwrite(const Node& node, Overwrite overwrite, Index step) const {
        const ValueId output = node.outputs[overwrite.output];
        const ValueId input = node.inputs[overwrite.input];
        if ((*graph_)[output].type.dtype != (*graph_)[input].type.dtype) {
            return false;
        }
        // A kernel may still be reading the same memory through another operand.
        const auto operands_there =
            std::ranges::count_if(node.inputs, [&](ValueId id) { return slot_of(id) == slot_of(input); });
        return slot_of(output) == unassigned && plan_->slot(input).last_step == step && operands_there == 1;
    }

    Index new_slot(Index bytes, Index step) {
        plan_->slots.push_back({.bytes = bytes, .first_step = step, .last_step = step});
        return std::ssize(plan_->slots) - 1;
    }

    /// The slot goes to the arena of its most lasting tenant, so a gradient is built up where it will stay.
    void move_in(ValueId id, Index slot_index) {
        Slot& slot = plan_->slots[slot_index];
        slot.values.push_back(id);
        slot.last_step = std::max(slot.last_step, needed_until_[index_of(id)]);
        if (slot.arena == Arena::Activations) {
            slot.arena = arena_for((*graph_)[id].role);
        }
        plan_->slot_of_value[index_of(id)] = slot_index;
    }

    Plan* plan_;
    const Graph* graph_;
    bool reuse_;
    std::vector<Index> needed_until_;
    std::map<ValueId, ValueId> state_of_;
};

void require_one_buffer(const Plan& plan, const Slot& slot, Index bytes) {
    if (const Index largest = plan.device.largest_buffer(); bytes > largest) {
        throw unmet("{} takes {}, and the largest buffer that {} allows has {}; {}", plan.name_of(slot),
                    format_bytes(bytes), plan.device.description, format_bytes(largest),
                    slot.arena == Arena::Activations || slot.arena == Arena::KvCache
                        ? "use a smaller --batch or --seq"
                        : "use a narrower --policy, or --lora with --frozen-dtype");
    }
}

} // namespace

void assign_slots(Plan& plan, bool reuse) {
    SlotAssigner assigner(plan, reuse);
    assigner.assign_sources();
    for (Index step = 0; step < std::ssize(plan.steps); ++step) {
        assigner.assign_step(step);
    }
    assigner.close_lifetimes();
}

void pack_arenas(Plan& plan) {
    for (const Arena arena : all_arenas) {
        std::vector<Slot*> slots;
        std::vector<Span> spans;
        for (Slot& slot : plan.slots) {
            if (slot.arena == arena) {
                slots.push_back(&slot);
                spans.push_back({slot.bytes + 2 * plan.canary_bytes, slot.first_step, slot.last_step});
                require_one_buffer(plan, slot, spans.back().bytes);
            }
        }
        const Packing packing = pack(spans, plan.alignment, plan.device.largest_buffer());
        for (std::size_t i = 0; i < slots.size(); ++i) {
            slots[i]->offset = packing.offsets[i] + plan.canary_bytes;
        }
        plan.arenas[arena] = {packing.bytes, packing.live_peak_bytes, packing.peak_step, std::string(packing.order)};
    }
}

} // namespace vernier
