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

} // namespace vernier
