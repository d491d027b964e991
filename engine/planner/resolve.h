#pragma once

#include "engine/data/run_data.h"
#include "engine/nn/decoder_config.h"
#include "engine/nn/network/inference.h"
#include "engine/planner/objective.h"
#include "engine/planner/run_config.h"
#include "engine/runtime/communicator.h"

namespace vernier {

/// What resolving needs to know beside the options.
struct WorkloadRequest {
    bool trains = false;               ///< Only then may the data choose the objective.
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
    const Objectives* objectives;

    /// The model, and any teacher.
    [[nodiscard]] std::vector<Model*> models() const;
};

/// Opens the model, reads the data if the options name any, and settles every option, the cheap ones first. Throws an
/// Error if they contradict each other.
Workload resolve_workload(RunOptions options, const Backend& backend, const Objectives& objectives,
                          const WorkloadRequest& request, Monitor& monitor);

// Parts of that, for tools that need no more.

/// With the GPU of --target, if there is one.
DeviceOptions device_options_of(const RunOptions& options);
ChatOptions chat_options(const RunOptions& options, bool trains_adapter = false);
DataConfig data_config(const RunOptions& options, const DecoderConfig& model, bool trains_adapter = false);
/// Throws an Error if an option is set that this network has no use for, like those of a language model.
void refuse_idle_options(const RunOptions& options, const network::ShapedNetwork& network);
/// Throws an Error unless the options name a data file.
void require_data(const RunOptions& options);

} // namespace vernier
