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

} // namespace vernier
