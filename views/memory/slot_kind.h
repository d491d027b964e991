#pragma once

#include "engine/runtime/plan.h"

#include <QColor>

namespace vernier::views {

/// What the memory panel tells apart by colour.
enum class SlotKind : std::uint8_t { Parameter, Gradient, OptimizerState, Forward, Backward, Workspace, Recomputed };

QColor color_of(SlotKind kind);
/// The kind that stands for a whole arena.
SlotKind usual_kind(Arena arena);
SlotKind kind_of(const Plan& plan, const Slot& slot);

} // namespace vernier::views
