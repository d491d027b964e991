#pragma once

#include "engine/jobs/job.h"
#include "engine/runtime/executable.h"

#include <deque>

namespace vernier {

/// A job's plans on its device, sharing one set of arenas, with the model's weights in them.
class LoadedModel {
public:
    /// `plans` are from job.prepare().
    LoadedModel(Job& job, const std::vector<PlanPtr>& plans, Monitor& monitor)
        : LoadedModel(job, plans, job.open_device(), monitor) {}
    /// On a device that stands in for the job's.
    LoadedModel(Job& job, const std::vector<PlanPtr>& plans, std::unique_ptr<Device> device, Monitor& monitor);

    /// In the order of the plans.
    [[nodiscard]] Executable& operator[](Index plan) { return executables_[plan]; }

private:
    std::unique_ptr<Device> device_;
    Memory memory_;
    std::deque<Executable> executables_;
};

} // namespace vernier
