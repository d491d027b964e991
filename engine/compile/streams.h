#pragma once

#include "engine/runtime/plan.h"

namespace vernier {

/// Gathers the steps of a plan for a GPU into tasks, and gives each the stream on which it is predicted to start
/// first. A slot then lives on for as long as its tasks may overlap later ones, so that packing leaves them free to. It
/// takes a plan whose slots are assigned and not yet packed.
void assign_streams(Plan& plan, const Gpu& gpu);

/// The same for a CPU, which has one stream, and needs to know only of the tasks of several steps.
void gather_sweeps(Plan& plan);

/// Makes each task of a packed plan wait for those on other streams whose memory it needs. So the results never depend
/// on whether the predictions come true.
void add_waits(Plan& plan);

} // namespace vernier
