#include "engine/train/loaded_model.h"

#include "engine/models/weights.h"

namespace vernier {

LoadedModel::LoadedModel(const Workload& workload, const PlanSet& set, std::unique_ptr<Device> device, Monitor& monitor)
    : device_(std::move(device)), memory_(*device_, set.plans) {
    for (std::size_t i = 0; i < set.plans.size(); ++i) {
        plans_.emplace_back(set.plans[i], memory_, *workload.objective, set.shapes[i]);
    }
    for (const std::string& warning : device_->warnings()) {
        monitor.warn(warning);
    }
    load_weights(*workload.model, plans_.front(), workload.config.seed, workload.config.plan.sparsity, monitor);
}

} // namespace vernier
