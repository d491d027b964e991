#pragma once

#include "engine/results/events.h"
#include "engine/train/open_workload.h"

namespace vernier {

struct Remedy {
    std::string change; ///< "pin x to bf16"
    Policy policy;
};

/// Looks for the smallest change to the workload's policy that makes the diagnosed step finite.
/// `failed` is the training plan that was running, and the workload's weights are those that it had.
///
/// The step is first replayed in fp32, which shows how large each tensor really is. The changes then tried are: pinning
/// the tensors that do not fit their types; a rule for the first tensor's module too; bf16 for every fp16; fp32. The
/// first whose replay is finite is the fix. There is none if even fp32 fails.
std::optional<Remedy> find_remedy(const Workload& workload, const Plan& failed, std::span<const Row> rows,
                                  const NonFiniteEvent& diagnosis, Monitor& monitor);

} // namespace vernier
