#include "engine/jobs/loaded_model.h"

#include "engine/models/weights.h"

namespace vernier {

LoadedModel::LoadedModel(Job& job, const std::vector<PlanPtr>& plans, std::unique_ptr<Device> device, Monitor& monitor)
    : device_(std::move(device)), memory_(*device_, plans) {
    for (const PlanPtr& plan : plans) {
        executables_.emplace_back(plan, memory_);
    }
    for (const std::string& warning : device_->warnings()) {
        monitor.warn(warning);
    }
    load_weights(job.model(), executables_.front(), job.options().seed, job.sparsity(), monitor);
}

} // namespace vernier
