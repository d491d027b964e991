#pragma once

#include "engine/core/random.h"
#include "engine/jobs/events.h"
#include "engine/jobs/feeder.h"

namespace vernier {

/// Takes optimizer steps with a decoder's training plan. A step allocates nothing.
class Trainer {
public:
    Trainer(Executable& executable, Index seed);

    /// One update from all of `rows`, in as many passes as they need. The loss is the mean over all their targets,
    /// so the result does not depend on how they fall into passes. More than a batch needs a plan that accumulates.
    StepEvent step(Index step, std::span<const Row> rows, double learning_rate);

private:
    /// The scalars that the plan reads and writes. They stay put while the stream works.
    struct Scalars {
        float loss_weight = 0;
        float learning_rate = 0;
        std::int32_t updates = 0; ///< A skipped step does not count.
        std::uint64_t random_key = 0;
        float loss = 0;
        float grad_norm = 0;
    };

    void write_scalars();

    Executable* executable_;
    Scalars scalars_; // Before the feeder, which drains the stream as it goes.
    Feeder feeder_;
    RandomKey key_;
    bool accumulates_;
    ValueId loss_weight_port_, learning_rate_port_, step_port_, loss_port_, grad_norm_port_;
    std::optional<ValueId> random_key_port_;
};

} // namespace vernier
