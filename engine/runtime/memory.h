#pragma once

#include "engine/runtime/device.h"
#include "engine/runtime/plan.h"

namespace vernier {

/// The arenas of one or more plans of a model, on a device, with the stream that works on them. The plans share the
/// weights and take turns with the rest, so each arena is as large as the largest plan needs it.
class Memory {
public:
    Memory(Device& device, const std::vector<PlanPtr>& plans);

    [[nodiscard]] static PerArena<Index> arena_bytes(const std::vector<PlanPtr>& plans);

    [[nodiscard]] Device& device() const { return *device_; }
    [[nodiscard]] Stream& stream() const { return *stream_; }
    [[nodiscard]] BufferView view(Arena arena) const { return {buffers_[arena].get(), 0, bytes_[arena]}; }
    [[nodiscard]] BufferView view(const Slot& slot) const { return view(slot.arena).part(slot.offset, slot.bytes); }

private:
    Device* device_;
    PerArena<Index> bytes_;
    PerArena<std::unique_ptr<Buffer>> buffers_;
    std::unique_ptr<Stream> stream_; // Declared last, so that it drains before the buffers go.
};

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
