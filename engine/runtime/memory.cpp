#include "engine/runtime/memory.h"

#include "engine/core/error.h"

#include <algorithm>

namespace vernier {
namespace {

bool same_weights(const Plan& a, const Plan& b) {
    return std::ranges::equal(a.graph.sources(Role::Parameter), b.graph.sources(Role::Parameter),
                              [&](ValueId x, ValueId y) {
                                  return a.graph[x].name == b.graph[y].name && a.graph[x].type == b.graph[y].type &&
                                         a.slot(x).offset == b.slot(y).offset;
                              });
}

constexpr std::byte canary{0xA5};
constexpr std::byte poison{0xFF}; ///< All ones is a NaN in every float type.

} // namespace

Memory::Memory(Device& device, const std::vector<PlanPtr>& plans)
    : device_(&device), bytes_(arena_bytes(plans)), stream_(device.make_stream()) {
    Index alignment = 1;
    for (const PlanPtr& plan : plans) {
        ensure(same_weights(*plan, *plans.front()), "plans that share memory lay out the same weights");
        alignment = std::max(alignment, plan->alignment);
    }
    for (const Arena arena : all_arenas) {
        buffers_[arena] = device.allocate(bytes_[arena], alignment);
    }
}

PerArena<Index> Memory::arena_bytes(const std::vector<PlanPtr>& plans) {
    PerArena<Index> bytes;
    for (const PlanPtr& plan : plans) {
        for (const Arena arena : all_arenas) {
            bytes[arena] = std::max(bytes[arena], plan->arenas[arena].bytes);
        }
    }
    return bytes;
}

MemoryCheck::MemoryCheck(const Plan& plan, const Memory& memory)
    : plan_(&plan), memory_(&memory), dead_(plan.steps.size()) {
    // What lives to the last step is the host's to read.
    for (const Slot& slot : plan.slots) {
        Index next = slot.last_step + 1;
        while (next < std::ssize(plan.steps) && plan.graph.nodes()[next].op->is_view()) {
            ++next;
        }
        if (slot.arena == Arena::Activations && next < std::ssize(plan.steps)) {
            dead_[next].push_back(&slot);
        }
    }
}

std::vector<const Slot*> MemoryCheck::slots_of(Index step) const {
    const Node& node = plan_->graph.nodes()[step];
    std::vector<const Slot*> slots;
    for (const std::vector<ValueId>* values : {&node.outputs, &node.inputs}) {
        for (const ValueId id : *values) {
            slots.push_back(&plan_->slot(id));
        }
    }
    if (const std::optional<Index> workspace = plan_->steps[step].workspace_slot) {
        slots.push_back(&plan_->slots[*workspace]);
    }
    return slots;
}

std::array<BufferView, 2> MemoryCheck::canaries_of(const Slot& slot) const {
    const BufferView view = memory_->view(slot);
    const Index bytes = plan_->canary_bytes;
    return {view.part(-bytes, bytes), view.part(view.bytes, bytes)};
}

void MemoryCheck::launch(Index step, const Kernel& kernel) {
    Stream& stream = memory_->stream();
    for (const Slot* slot : dead_[step]) {
        stream.fill(memory_->view(*slot), poison);
    }
    const std::vector<const Slot*> slots = slots_of(step);
    for (const Slot* slot : slots) {
        const bool is_source = !slot->values.empty() && !plan_->graph[slot->values.front()].producer;
        if (slot->first_step == step && !is_source) {
            stream.fill(memory_->view(*slot), poison);
        }
        for (const BufferView& view : canaries_of(*slot)) {
            stream.fill(view, canary);
        }
    }
    stream.launch(kernel);
    std::vector<std::byte> found(plan_->canary_bytes);
    for (const Slot* slot : slots) {
        for (const BufferView& view : canaries_of(*slot)) {
            stream.download(view, found);
            stream.wait();
            if (std::ranges::count(found, canary) != std::ssize(found)) {
                internal_fault(fmt::format("step {} ({}) wrote {} {}", step, plan_->steps[step].kernel.name,
                                           view.offset < slot->offset ? "before" : "past", plan_->name_of(*slot)));
            }
        }
    }
}

} // namespace vernier
