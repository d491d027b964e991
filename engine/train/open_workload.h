#pragma once

#include "engine/planner/fitting.h"
#include "engine/planner/resolve.h"

namespace vernier {

/// resolve_workload(), on the device that the options choose and with the registered objectives.
Workload open_workload(const RunOptions& options, Monitor& monitor, const WorkloadRequest& request = {});

/// Binds the model's weights. Returns whether that untied the head, so that plans have to be made again. If a run's
/// adapter lies on other weights than it was trained on, that is an Error, or a warning if the user has paired them.
bool bind_weights(const Workload& workload, Monitor& monitor);

/// Compiles plans that fit, and then binds the weights: nobody should download weights that will not fit.
PlanSet prepare(const Workload& workload, const std::vector<Purpose>& purposes, Monitor& monitor);

} // namespace vernier
