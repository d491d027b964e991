#include "engine/train/feeder.h"

#include "engine/models/weights.h"

#include <algorithm>
#include <utility>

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

Prefetcher::Prefetcher(Device& device, Index bytes)
    : sent_(bytes),
      filling_(device.allocate(bytes, device.target().alignment())),
      taken_(device.allocate(bytes, device.target().alignment())),
      stream_(device.make_stream()) {}

void Prefetcher::send(std::span<const std::byte> inputs) {
    stream_->wait();
    std::ranges::copy(inputs, sent_.begin());
    stream_->upload(sent_, {filling_.get(), 0, std::ssize(sent_)});
    has_sent_ = true;
}

std::optional<BufferView> Prefetcher::take(std::span<const std::byte> inputs) {
    if (!std::exchange(has_sent_, false) || !std::ranges::equal(inputs, sent_)) {
        return std::nullopt;
    }
    stream_->wait();
    std::swap(filling_, taken_);
    return BufferView{taken_.get(), 0, std::ssize(sent_)};
}

Feeder::Feeder(LoadedPlan& plan) : plan_(&plan), ids_(plan.plan().graph.sources(Role::Input)) {
    std::erase_if(ids_, [&](ValueId id) { return plan.plan().graph[id].meaning.kind == Meaning::Control; });
    current_ = make_staging();
    if (plan.plan().device.gpu) {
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
