#include "engine/backends/vulkan/driver/context.h"

#include "engine/core/units.h"
#include "kernels/vulkan/shaders.h"

namespace vernier::vulkan {
namespace {

using Property = vk::MemoryPropertyFlagBits;

/// Shaders reach tensors by their addresses, so the one descriptor is that of the block which lists those.
vk::raii::DescriptorSetLayout make_set_layout(const vk::raii::Device& device) {
    const vk::DescriptorSetLayoutBinding places{.descriptorType = vk::DescriptorType::eUniformBufferDynamic,
                                                .descriptorCount = 1,
                                                .stageFlags = vk::ShaderStageFlagBits::eCompute};
    return device.createDescriptorSetLayout({.bindingCount = 1, .pBindings = &places});
}

vk::raii::PipelineLayout make_layout(const vk::raii::Device& device, vk::DescriptorSetLayout set) {
    const vk::PushConstantRange arguments{vk::ShaderStageFlagBits::eCompute, 0, sizeof(Dispatch::arguments)};
    return device.createPipelineLayout(
        {.setLayoutCount = 1, .pSetLayouts = &set, .pushConstantRangeCount = 1, .pPushConstantRanges = &arguments});
}

vk::raii::Pipeline compile(const vk::raii::Device& device, vk::PipelineLayout layout, const Specialization& wanted) {
    const std::span code = kernels::vulkan::spirv_of(wanted.shader);
    ensure(!code.empty(), "a shader that is dispatched has been built");
    const vk::raii::ShaderModule module =
        device.createShaderModule({.codeSize = code.size_bytes(), .pCode = code.data()});
    std::vector<vk::SpecializationMapEntry> entries(wanted.constants.size());
    for (std::uint32_t id = 0; id < wanted.constants.size(); ++id) {
        entries[id] = vk::SpecializationMapEntry{id, 4 * id, 4};
    }
    const vk::SpecializationInfo constants{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                           sizeof wanted.constants, wanted.constants.data()};
    const vk::PipelineShaderStageCreateInfo stage{
        .flags = wanted.shader == "gemm_cooperative" ? vk::PipelineShaderStageCreateFlagBits::eRequireFullSubgroups
                                                     : vk::PipelineShaderStageCreateFlags{},
        .stage = vk::ShaderStageFlagBits::eCompute,
        .module = *module,
        .pName = "main",
        .pSpecializationInfo = &constants};
    return device.createComputePipeline(nullptr, {.stage = stage, .layout = layout});
}

} // namespace

std::shared_ptr<Context> Context::shared() {
    static std::mutex opening;
    static std::weak_ptr<Context> latest;
    const std::scoped_lock turn(opening);
    std::shared_ptr<Context> context = latest.lock();
    if (!context || context->is_lost_) {
        latest = context = attempt("open the GPU", [] { return std::make_shared<Context>(); });
    }
    return context;
}

Context::Context()
    : limits_(Adapter::kept().physical().getProperties().limits),
      family_(Adapter::kept().compute_family()),
      device_(Adapter::kept().open(family_)),
      queue_(device_.getQueue(family_, 0)),
      set_layout_(make_set_layout(device_)),
      layout_(make_layout(device_, *set_layout_)) {}

/// The specification lists the types of memory best first, among those with the same properties.
vk::raii::DeviceMemory Context::memory_for(const vk::MemoryRequirements& needs, bool for_staging) const {
    std::vector<vk::MemoryPropertyFlags> wishes{Property::eDeviceLocal};
    if (for_staging) {
        wishes = {Property::eHostVisible | Property::eHostCoherent | Property::eHostCached,
                  Property::eHostVisible | Property::eHostCoherent};
    } else if (Adapter::kept().found().gpu.shares_host_memory) {
        wishes.emplace_back(Property::eHostVisible);
    }
    const vk::PhysicalDeviceMemoryProperties memory = Adapter::kept().physical().getMemoryProperties();
    const vk::MemoryAllocateFlagsInfo addressed{.flags = vk::MemoryAllocateFlagBits::eDeviceAddress};
    for (const vk::MemoryPropertyFlags wish : wishes) {
        for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
            const auto& [properties, heap] = memory.memoryTypes[type];
            if ((needs.memoryTypeBits >> type & 1U) == 0 || (properties & wish) != wish ||
                properties & Property::eDeviceCoherentAMD || needs.size > memory.memoryHeaps[heap].size) {
                continue;
            }
            try {
                return device_.allocateMemory(
                    {.pNext = &addressed, .allocationSize = needs.size, .memoryTypeIndex = type});
            } catch (const vk::OutOfDeviceMemoryError&) {
                continue; // Another heap may have room.
            }
        }
    }
    throw unmet("the GPU is out of memory: {} more is needed", format_bytes(static_cast<Index>(needs.size)));
}

Allocation Context::allocate(Index bytes, bool for_staging) const {
    using Usage = vk::BufferUsageFlagBits;
    return attempt("allocate memory", [&] {
        vk::raii::Buffer buffer = device_.createBuffer(
            {.size = static_cast<vk::DeviceSize>(bytes),
             .usage = Usage::eTransferSrc | Usage::eTransferDst | Usage::eShaderDeviceAddress | Usage::eStorageBuffer |
                      (for_staging ? Usage::eUniformBuffer : Usage::eStorageBuffer)});
        vk::raii::DeviceMemory memory = memory_for(buffer.getMemoryRequirements(), for_staging);
        buffer.bindMemory(*memory, 0);
        const vk::DeviceAddress address = device_.getBufferAddress({.buffer = *buffer});
        ensure(address % gpu::operand_alignment == 0, "the start of an allocation is aligned for any vector");
        auto* mapped = static_cast<std::byte*>(for_staging ? memory.mapMemory(0, VK_WHOLE_SIZE) : nullptr);
        return Allocation{std::move(memory), std::move(buffer), std::bit_cast<std::byte*>(address), mapped};
    });
}

vk::Pipeline Context::pipeline(Specialization wanted) {
    wanted.constants[Specialization::is_software] = Adapter::kept().found().is_software ? VK_TRUE : VK_FALSE;
    const std::scoped_lock turn(compiling_);
    auto found = pipelines_.find(wanted);
    if (found == pipelines_.end()) {
        found = pipelines_
                    .emplace(wanted, attempt(fmt::format("compile the shader {}", wanted.shader),
                                             [&] { return compile(device_, *layout_, wanted); }))
                    .first;
    }
    return *found->second;
}

void Context::submit(vk::CommandBuffer commands, vk::Fence done) {
    const std::scoped_lock turn(submitting_);
    queue_.submit(vk::SubmitInfo{.commandBufferCount = 1, .pCommandBuffers = &commands}, done);
}

} // namespace vernier::vulkan
