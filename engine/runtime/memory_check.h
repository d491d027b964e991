#pragma once

#include "engine/runtime/memory.h"

namespace vernier {

/// Runs the steps of a plan that has canaries. It catches a kernel that writes beyond its tensors, and makes one that
/// reads a dead or unwritten tensor give NaN. It waits at every step, so it is slow.
class MemoryCheck {
public:
    MemoryCheck(const Plan& plan, const Memory& memory);

    /// Throws std::logic_error, naming the step and the tensor, if the kernel touched a canary.
    void launch(Index step, const Kernel& kernel);

private:
    [[nodiscard]] std::vector<const Slot*> slots_of(Index step) const;
    [[nodiscard]] std::array<BufferView, 2> canaries_of(const Slot& slot) const;

    const Plan* plan_;
    const Memory* memory_;
    /// For each step, the activations that have died since the one before.
    std::vector<std::vector<const Slot*>> dead_;
};

} // namespace vernier
