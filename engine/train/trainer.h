#pragma once

#include "engine/core/monitor.h"
#include "engine/core/random.h"
#include "engine/results/events.h"
#include "engine/runtime/communicator.h"
#include "engine/runtime/probes.h"
#include "engine/train/feeder.h"

#include <cmath>

namespace vernier {

/// A step whose mean loss or gradient norm is above these is skipped.
struct StepLimits {
    double loss = HUGE_VAL;
    double grad_norm = HUGE_VAL;
};

/// Takes optimizer steps with a training plan. A step allocates nothing.
class Trainer {
public:
    /// Sets the first loss scale, if the plan has one that is not set. `updates` is how many steps were not skipped.
    /// The group is the one that the executable's device has joined.
    Trainer(LoadedPlan& executable, Index seed, Index updates = 0, Communicator& group = alone());

    /// One update from all of `rows`, in as many micro-batches as they need. The loss is the mean over all of them,
    /// so the result does not depend on how they are cut. More than one needs a plan that accumulates. If there are
    /// probes, they see the last and the optimizer. `upcoming` is the next step's rows, if they are known. Every rank
    /// is given all the rows, and takes its share of the batches.
    StepEvent step(Index step, std::span<const Row> rows, double learning_rate, StepLimits limits = {},
                   Probes* probes = nullptr, std::span<const Row> upcoming = {});

    /// The same with a learning rate of zero, again and again for as long as that lowers the loss scale.
    StepEvent settled_step(Index step, std::span<const Row> rows, const Monitor& monitor, Probes* probes = nullptr);

    /// Writes what the forward and backward phases read in one micro-batch of a step. Wait before the next call.
    void feed(Index step, std::span<const Row> rows, const MicroBatch& batch);

    /// If not, a step counts on the rehearsal of an earlier one with the same rows.
    bool rehearses = true;

private:
    /// The scalars that the plan reads and writes. They stay put while the stream works.
    struct Scalars {
        float loss_weight = 0;
        std::uint64_t random_key = 0;
        float learning_rate = 0;
        std::int32_t step = 1; ///< A skipped step does not count.
        float loss_limit = 0;
        float norm_limit = 0;
        std::uint64_t rounding_key = 0;
        float loss_scale = 1;
        float loss = 0;
        float grad_norm = 0;
        float gradient_scale = 0;
    };

    /// Those that are optional are in some plans only.
    struct Controls {
        explicit Controls(const Executable& executable);

        ValueId loss_weight, learning_rate, loss_limit, norm_limit, loss, grad_norm, gradient_scale;
        std::optional<ValueId> step, random_key, rounding_key, loss_scale;
    };

    [[nodiscard]] Shard own_rows(std::span<const Row> rows) const;
    void run_to_the_end(Probes* probes, std::span<const Row> upcoming);
    [[nodiscard]] StepEvent::Skip skip_of(const StepEvent& event) const;

    LoadedPlan* executable_;
    Communicator* group_;
    Scalars scalars_; // Before the feeder, which drains the stream as it goes.
    Feeder feeder_;
    Controls controls_;
    RandomKey dropout_key_;
    RandomKey rounding_key_;
    bool accumulates_;
    Index first_optimizer_step_;
};

} // namespace vernier
