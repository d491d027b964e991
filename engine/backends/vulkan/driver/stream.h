#pragma once

#include "engine/backends/gpu/staging.h"
#include "engine/backends/vulkan/driver/context.h"

namespace vernier::vulkan {

/// As many allocations as it takes, each but the last of the largest size.
struct GpuBuffer final : Buffer {
    Index piece_bytes = 0;
    std::vector<Allocation> pieces;
};

/// Null for an empty view. Throws an Error for one that lies in two allocations.
std::byte* address(BufferView view);

class GpuStream;

class GpuKernel : public Kernel {
public:
    virtual void enqueue(GpuStream& stream) const = 0;
};

/// It records commands as they come, and submits them whenever they add up to a moment's work. So no submission is long
/// enough for a desktop's watchdog to reset the GPU, and the host records one while the GPU runs the last.
class GpuStream final : public Stream {
public:
    explicit GpuStream(std::shared_ptr<Context> context);
    ~GpuStream() override { drain(); }
    GpuStream(const GpuStream&) = delete;
    GpuStream& operator=(const GpuStream&) = delete;

    void launch(const Kernel& kernel) override { dynamic_cast<const GpuKernel&>(kernel).enqueue(*this); }
    void upload(std::span<const std::byte> from, BufferView to) override;
    void download(BufferView from, std::span<std::byte> to) override;
    void copy(BufferView from, BufferView to) override;
    void fill(BufferView to, std::byte value) override;
    void wait() override;
    void drain() noexcept override;

    void dispatch(const Dispatch& work, vk::Pipeline pipeline);
    /// Has the GPU start on all that has been recorded.
    void flush();

private:
    /// One submission, with the host's memory that it reads and writes.
    struct Batch {
        Allocation staging;
        vk::raii::CommandBuffer commands;
        vk::raii::DescriptorSet places;
        vk::raii::Fence done;
        enum class State : std::uint8_t { Idle, Recording, Submitted } state = State::Idle;
        double seconds = 0;
        std::vector<std::pair<const std::byte*, std::span<std::byte>>> downloads;
    };

    [[nodiscard]] Batch make_batch() const;
    [[nodiscard]] Batch& batch() { return batches_.at(staging_.in_use()); }
    /// Where the next command goes. Unless it overlaps, it follows all before it.
    const vk::raii::CommandBuffer& next_command(bool overlaps = false);
    /// A failure leaves the device in no known state, so it is the last thing that the stream does.
    template <class Action>
    void guarded(const Action& action);
    void hand_over();
    void retire(Batch& finished);

    std::shared_ptr<Context> context_;
    vk::raii::CommandPool command_pool_;
    vk::raii::DescriptorPool descriptor_pool_;
    std::array<Batch, 2> batches_;
    gpu::Staging staging_;
    std::optional<Error> failure_;
};

} // namespace vernier::vulkan
