#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/files.h"
#include "engine/runtime/communicator.h"
#include "engine/runtime/transfer.h"

namespace vernier {

/// What a training plan keeps from step to step, and a checkpoint holds: the parameters that it updates, their masters,
/// and the optimizer's state. With a sharded optimizer, some of those are on other ranks.
class TrainingState {
public:
    struct Tensor {
        std::string name;
        TensorType type;
        Role role;
        Index rank; ///< The lowest that has it.
        ValueId id; ///< In that rank's plan.
    };

    /// Every rank must make one.
    TrainingState(Executable& training, Communicator& group = alone()); // NOLINT(google-explicit-constructor)

    [[nodiscard]] const std::vector<Tensor>& tensors() const { return tensors_; }

    /// Every rank must call this. Rank 0 does the work, and the others meanwhile send it what it reads of their
    /// tensors. If the work throws an Error, they all do.
    void lead(const std::function<void()>& work) const;

    // For that work.
    void read(const Tensor& tensor, Index offset, std::span<std::byte> to) const;
    [[nodiscard]] BlockSource elements(const Tensor& tensor) const;

private:
    struct Request {
        Index rank = -1; ///< None, to say that the work is done.
        ValueId id{};
        Index offset = 0;
        Index bytes = 0;
    };

    [[nodiscard]] Request announce(Request request) const;
    void answer(const Request& request, std::span<std::byte> to) const;

    Executable* training_;
    Communicator* group_;
    std::vector<Tensor> tensors_;
};

/// Writes it as a safetensors file, bit for bit.
void save_tensors(const TrainingState& state, const fs::path& path, Monitor& monitor);

/// Of its tensors, the weights alone.
bool has_finite_weights(const TrainingState& state);

/// Puts this rank's back by name. Under another policy they are converted, and a weight and its master stand for each
/// other. Throws an Error if one is missing or has another shape.
void restore_tensors(Executable& training, const fs::path& path, Monitor& monitor);

} // namespace vernier
