#pragma once

#include "engine/backends/vulkan/driver/adapter.h"

#include <mutex>

namespace vernier::vulkan {

/// A buffer, with memory of its own.
struct Allocation {
    vk::raii::DeviceMemory memory;
    vk::raii::Buffer buffer;
    std::byte* address;          ///< On the device.
    std::byte* mapped = nullptr; ///< On the host, if it is for staging.
};

/// The logical device, its queue and its pipelines. Any thread may use it.
class Context {
public:
    /// All that is open at once shares one, and so compiles each pipeline once.
    static std::shared_ptr<Context> shared();

    Context();

    [[nodiscard]] const vk::PhysicalDeviceLimits& limits() const { return limits_; }
    [[nodiscard]] const vk::raii::Device& device() const { return device_; }
    [[nodiscard]] std::uint32_t family() const { return family_; }
    [[nodiscard]] vk::DescriptorSetLayout set_layout() const { return *set_layout_; }
    [[nodiscard]] vk::PipelineLayout layout() const { return *layout_; }

    /// Throws an Error if there is no room.
    [[nodiscard]] Allocation allocate(Index bytes, bool for_staging = false) const;
    [[nodiscard]] vk::Pipeline pipeline(Specialization wanted);
    void submit(vk::CommandBuffer commands, vk::Fence done);
    /// So that what is opened next starts anew.
    void give_up() { is_lost_ = true; }

private:
    [[nodiscard]] vk::raii::DeviceMemory memory_for(const vk::MemoryRequirements& needs, bool for_staging) const;

    vk::PhysicalDeviceLimits limits_;
    std::uint32_t family_;
    vk::raii::Device device_;
    vk::raii::Queue queue_;
    vk::raii::DescriptorSetLayout set_layout_;
    vk::raii::PipelineLayout layout_;
    std::map<Specialization, vk::raii::Pipeline> pipelines_;
    std::mutex compiling_, submitting_;
    std::atomic<bool> is_lost_ = false;
};

} // namespace vernier::vulkan
