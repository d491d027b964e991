#pragma once

#include "engine/runtime/communicator.h"

#include <memory>
#include <optional>

namespace vernier::dist {

/// How many processes mpirun or srun has started, of which this is one. Empty if neither did, or not as ranks.
std::optional<Index> launched_ranks();

/// Joins those processes. It leaves this one a GPU of its own, so call it before any GPU is used. All must end
/// their part, by destroying the result, or one must abort. Throws an Error if Open MPI is not here.
std::unique_ptr<Communicator> join();

/// Runs this program again with these arguments, as so many ranks on this machine, and returns their exit status. An
/// interruption is passed on to them as a request to stop. Throws an Error if they cannot start, or if one is killed.
/// That names `run` as the folder to resume.
int launch(Index ranks, const std::vector<std::string>& arguments, const std::string& run);

} // namespace vernier::dist
