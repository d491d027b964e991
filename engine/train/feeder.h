#pragma once

#include "engine/runtime/prefetcher.h"
#include "engine/train/loaded_model.h"

namespace vernier {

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

private:
    /// The inputs of one run, end to end.
    struct Staging {
        std::vector<std::byte> bytes;
        std::vector<Inputs::Port> ports;
    };

    [[nodiscard]] Staging make_staging() const;

    LoadedPlan* plan_;
    std::vector<ValueId> ids_;
    Staging current_;
    Staging upcoming_;
    std::optional<Prefetcher> prefetcher_;
};

template <class T>
std::span<std::byte> bytes_of(T& scalar) {
    return std::as_writable_bytes(std::span(&scalar, 1));
}

} // namespace vernier
