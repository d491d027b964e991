#include "engine/train/feeder.h"

namespace vernier {

Feeder::Feeder(LoadedPlan& plan) : plan_(&plan), ids_(plan.plan().graph.sources(Role::Input)) {
    std::erase_if(ids_, [&](ValueId id) { return plan.plan().graph[id].meaning.kind == Meaning::Control; });
    current_ = make_staging();
    if (plan.plan().device.card) {
        upcoming_ = make_staging();
        prefetcher_.emplace(plan.device(), std::ssize(current_.bytes));
    }
}

Feeder::Staging Feeder::make_staging() const {
    const Graph& graph = plan_->plan().graph;
    Staging staging;
    for (const ValueId id : ids_) {
        staging.bytes.resize(staging.bytes.size() + graph[id].type.bytes());
    }
    std::span<std::byte> rest = staging.bytes;
    for (const ValueId id : ids_) {
        const TensorType& type = graph[id].type;
        staging.ports.push_back(
            {graph[id].name, type, std::exchange(rest, rest.subspan(type.bytes())).first(type.bytes())});
    }
    return staging;
}

void Feeder::feed(const MicroBatch& batch) {
    plan_->set_counts(plan_->objective().collate(batch, plan_->shape(), Inputs(current_.ports)));
    const std::optional<BufferView> on_device = prefetcher_ ? prefetcher_->take(current_.bytes) : std::nullopt;
    for (std::size_t i = 0; i < ids_.size(); ++i) {
        const std::span<const std::byte> bytes = current_.ports[i].bytes;
        if (on_device) {
            plan_->stream().copy(on_device->part(bytes.data() - current_.bytes.data(), std::ssize(bytes)),
                                 plan_->view(ids_[i]));
        } else {
            plan_->write(ids_[i], bytes);
        }
    }
}

void Feeder::prefetch(const MicroBatch& batch) {
    if (prefetcher_ && !batch.rows.empty()) {
        plan_->objective().collate(batch, plan_->shape(), Inputs(upcoming_.ports));
        prefetcher_->send(upcoming_.bytes);
    }
}

} // namespace vernier
