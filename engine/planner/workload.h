#pragma once

#include "engine/data/run_data.h"
#include "engine/planner/objective.h"
#include "engine/planner/run_config.h"
#include "engine/runtime/communicator.h"

namespace vernier {

/// What resolving needs to know beside the options.
struct WorkloadRequest {
    bool trains = false;
    Communicator::Placement placement; ///< The training plans are for its rank.
    std::optional<RowLengths> lengths; ///< Of data that is not to be read again.
};

/// What planning, training and evaluating start with. It has taken no weights and no arenas yet.
struct Workload {
    const RunConfig config;
    std::unique_ptr<Model> model;
    std::unique_ptr<Objective> objective;
    std::unique_ptr<Target> target;
    RunData data;

    // For resolving it again with other options.
    WorkloadRequest request;
    MakeObjective make_objective;
};

} // namespace vernier
