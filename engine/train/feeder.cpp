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
    for (const Model* model : workload.models()) {
        load_weights(*model, plans_.front(), workload.config.seed, workload.config.plan.sparsity, monitor);
    }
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

Feeder::Feeder(LoadedPlan& plan) : plan_(&plan) {
    const Graph& graph = plan.plan().graph;
    std::vector<Output> inputs;
    for (const ValueId id : graph.sources(Role::Input)) {
        if (graph[id].meaning.kind != Meaning::Control) {
            inputs.push_back({graph[id].name, id});
        }
    }
    std::vector<Output> outputs = graph.outputs();
    std::erase_if(outputs, [](const Output& output) { return !output.name.starts_with(port::measured); });
    current_ = make_staging(inputs);
    measured_ = make_staging(outputs);
    if (plan.plan().device.gpu) {
        upcoming_ = make_staging(inputs);
        prefetcher_.emplace(plan.device(), std::ssize(current_.bytes));
    }
}

Feeder::Staging Feeder::make_staging(const std::vector<Output>& values) const {
    const Graph& graph = plan_->plan().graph;
    Staging staging;
    for (const auto& [name, id] : values) {
        staging.bytes.resize(staging.bytes.size() + graph[id].type.bytes());
        staging.ids.push_back(id);
    }
    std::span<std::byte> rest = staging.bytes;
    for (const auto& [name, id] : values) {
        const TensorType& type = graph[id].type;
        staging.ports.push_back({name, type, std::exchange(rest, rest.subspan(type.bytes())).first(type.bytes())});
    }
    return staging;
}

void Feeder::feed(const MicroBatch& batch) {
    write_inputs(plan_->objective().collate(batch, plan_->shape(), Ports(current_.ports)));
}

void Feeder::write_inputs(const Counts& counts) {
    plan_->set_counts(counts);
    const std::optional<BufferView> on_device = prefetcher_ ? prefetcher_->take(current_.bytes) : std::nullopt;
    for (std::size_t i = 0; i < current_.ids.size(); ++i) {
        const std::span<const std::byte> bytes = current_.ports[i].bytes;
        if (on_device) {
            plan_->stream().copy(on_device->part(bytes.data() - current_.bytes.data(), std::ssize(bytes)),
                                 plan_->view(current_.ids[i]));
        } else {
            plan_->write(current_.ids[i], bytes);
        }
    }
}

void Feeder::read_measured() {
    for (std::size_t i = 0; i < measured_.ids.size(); ++i) {
        plan_->read(measured_.ids[i], measured_.ports[i].bytes);
    }
}

void Feeder::measure(const MicroBatch& batch, MetricSums& sums) const {
    if (!batch.is_idle) {
        plan_->objective().measure(batch, Ports(measured_.ports), sums);
    }
}

/// The plan that trains does it, so the model's own numbers come from the very same kernels.
void Feeder::rehearse(std::span<const Row> rows, Communicator& group, bool is_for_reference) {
    const auto forward = [this](const Rehearsal::Collate& collate) {
        Index end = 0;
        for (const ValueId id : measured_.ids) {
            end = std::max(end, index_of(plan_->plan().graph[id].producer.value_or(NodeId{})) + 1);
        }
        write_inputs(collate(Ports(current_.ports)));
        plan_->run_steps(0, end);
        read_measured();
        plan_->wait();
        return Ports(measured_.ports);
    };
    plan_->objective().rehearse(rows, {plan_->shape(), &group, forward, is_for_reference});
}

void Feeder::prefetch(const MicroBatch& batch) {
    if (prefetcher_ && !batch.rows.empty()) {
        plan_->objective().collate(batch, plan_->shape(), Ports(upcoming_.ports));
        prefetcher_->send(upcoming_.bytes);
    }
}

} // namespace vernier
