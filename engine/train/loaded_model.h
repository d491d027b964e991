#pragma once

#include "engine/planner/planner.h"
#include "engine/runtime/executable.h"

#include <deque>

namespace vernier {

/// A plan that is bound to memory, with what it takes to feed it.
class LoadedPlan : public Executable {
public:
    LoadedPlan(PlanPtr plan, Memory& memory, const Objective& objective, const BatchShape& shape)
        : Executable(std::move(plan), memory), objective_(&objective), shape_(shape) {}

    [[nodiscard]] const Objective& objective() const { return *objective_; }
    [[nodiscard]] const BatchShape& shape() const { return shape_; }

private:
    const Objective* objective_;
    BatchShape shape_;
};

/// A PlanSet on its device, in one set of arenas, with the model's weights in them. Those must be bound. The
/// workload and the monitor must outlive it.
class LoadedModel {
public:
    LoadedModel(const Workload& workload, const PlanSet& set, Monitor& monitor)
        : LoadedModel(workload, set, workload.config.device.open(monitor), monitor) {}
    /// On a device that stands in for the workload's.
    LoadedModel(const Workload& workload, const PlanSet& set, std::unique_ptr<Device> device, Monitor& monitor);

    /// In the order of the plans.
    [[nodiscard]] LoadedPlan& operator[](Index plan) { return plans_[plan]; }

private:
    std::unique_ptr<Device> device_;
    Memory memory_;
    std::deque<LoadedPlan> plans_;
};

} // namespace vernier
