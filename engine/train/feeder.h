#pragma once

#include "engine/planner/planner.h"
#include "engine/runtime/device.h"
#include "engine/runtime/executable.h"

#include <deque>
#include <optional>

namespace vernier {

/// A plan that is bound to memory, with what it takes to feed it.
class LoadedPlan : public Executable {
public:
    LoadedPlan(PlanPtr plan, Memory& memory, Objective& objective, const BatchShape& shape)
        : Executable(std::move(plan), memory), objective_(&objective), shape_(shape) {}

    [[nodiscard]] Objective& objective() const { return *objective_; }
    [[nodiscard]] const BatchShape& shape() const { return shape_; }

private:
    Objective* objective_;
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

/// Brings the next run's inputs to a device on a stream of its own, while this run computes. They cannot go straight to
/// their place, which this run is using, so they wait in one of two buffers. It allocates only when it is made.
class Prefetcher {
public:
    Prefetcher(Device& device, Index bytes);

    /// Starts to copy. `inputs` has the size that the prefetcher was made for, and need not outlive the call.
    void send(std::span<const std::byte> inputs);
    /// Where these very inputs are on the device, if they are what was last sent. They stay there until the next call.
    [[nodiscard]] std::optional<BufferView> take(std::span<const std::byte> inputs);

private:
    std::vector<std::byte> sent_;
    bool has_sent_ = false;
    std::unique_ptr<Buffer> filling_;
    std::unique_ptr<Buffer> taken_;
    std::unique_ptr<Stream> stream_; // Declared last, so that it drains before the buffers go.
};

/// Has the objective collate a micro-batch, and writes that to a plan's inputs. It allocates nothing.
class Feeder {
public:
    explicit Feeder(LoadedPlan& plan);
    ~Feeder() { plan_->stream().drain(); }
    Feeder(const Feeder&) = delete;
    Feeder& operator=(const Feeder&) = delete;

    /// The micro-batch that begins at row `first`.
    [[nodiscard]] MicroBatch at(std::span<const Row> rows, Index first) const {
        return micro_batch_at(rows, first, plan_->shape());
    }
    /// Wait for the plan before the next call.
    void feed(const MicroBatch& batch);
    /// A hint, for when a run has been enqueued: this is fed next. A GPU then gets it while it computes.
    void prefetch(const MicroBatch& batch);
    /// Enqueues the reading of the outputs that the objective measures by.
    void read_measured();
    /// Adds what the micro-batch that was fed measures, once those are read.
    void measure(const MicroBatch& batch, MetricSums& sums) const;
    /// Has the objective find out what it needs to know before these rows are fed.
    void rehearse(std::span<const Row> rows, Communicator& group, bool is_for_reference = false);

private:
    /// The inputs or the outputs of one run, end to end.
    struct Staging {
        std::vector<std::byte> bytes;
        std::vector<Ports::Port> ports;
        std::vector<ValueId> ids;
    };

    [[nodiscard]] Staging make_staging(const std::vector<Output>& values) const;
    void write_inputs(const Counts& counts);

    LoadedPlan* plan_;
    Staging current_;
    Staging upcoming_;
    Staging measured_;
    std::optional<Prefetcher> prefetcher_;
};

template <class T>
std::span<std::byte> bytes_of(T& scalar) {
    return std::as_writable_bytes(std::span(&scalar, 1));
}

} // namespace vernier
