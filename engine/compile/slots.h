#pragma once

#include "engine/runtime/plan.h"

namespace vernier {

/// Gives every value and workspace of a scheduled plan a slot, with its arena and lifetime. A view shares its input's
/// slot, and so does an output that its op can write over an input that dies there. Without `reuse`, only views
/// and updates of state share a slot, and every slot lasts for the whole plan.
void assign_slots(Plan& plan, bool reuse);

/// Gives the slots their offsets, and the arenas their sizes.
void pack_arenas(Plan& plan);

} // namespace vernier
