#include "views/memory/slot_kind.h"

#include "views/colors.h"

#include <array>

namespace vernier::views {

SlotKind usual_kind(Arena arena) {
    constexpr std::array kinds{SlotKind::Parameter, SlotKind::Gradient, SlotKind::OptimizerState, SlotKind::Forward,
                               SlotKind::Forward};
    return kinds.at(static_cast<std::size_t>(arena));
}

SlotKind kind_of(const Plan& plan, const Slot& slot) {
    if (slot.arena != Arena::Activations) {
        return usual_kind(slot.arena);
    }
    if (slot.values.empty()) {
        return SlotKind::Workspace;
    }
    const Origin& origin = plan.graph[slot.values.front()].origin;
    if (origin.recomputed) {
        return SlotKind::Recomputed;
    }
    return origin.phase == Phase::Forward ? SlotKind::Forward : SlotKind::Backward;
}

QColor color_of(SlotKind kind) {
    constexpr std::array all{colors::green,     colors::orange, colors::purple, colors::blue,
                             colors::vermilion, colors::grey,   colors::yellow};
    return all.at(static_cast<std::size_t>(kind));
}

} // namespace vernier::views
