#include "engine/backends/vulkan/driver/stream.h"

#include "engine/core/units.h"

#include <cstring>

namespace vernier::vulkan {
namespace {

using Access = vk::AccessFlagBits;
using Stage = vk::PipelineStageFlagBits;

/// After these, a batch's staging buffer has a word that a shader sets if its loops were cut short.
constexpr Index staging_bytes = 2 * mebibyte;
/// Of a submission, on a slow GPU. Watchdogs allow a few seconds, and the desktop should not stutter either.
constexpr double most_seconds = 0.05;
/// A dispatch counts for at least this, so that the GPU never waits long for the host to record.
constexpr double least_seconds = most_seconds / 256;

/// The uniform block of dispatch.glsl.
struct Uniforms {
    std::uint32_t first_group;
    std::uint32_t two = 2;
    const void* fault;
    std::array<Dispatch::Place, Dispatch::most_tensors> places{};
};

/// Calls `each(done, buffer, offset, bytes)` for the part of a view in each allocation.
template <class Each>
void for_pieces(BufferView view, const Each& each) {
    for (Index done = 0, bytes = 0; done < view.bytes; done += bytes) {
        const auto& all = dynamic_cast<const GpuBuffer&>(*view.buffer);
        const Index at = view.offset + done;
        bytes = std::min(view.bytes - done, all.piece_bytes - at % all.piece_bytes);
        each(done, *all.pieces[at / all.piece_bytes].buffer, at % all.piece_bytes, bytes);
    }
}

/// The rates are guesses, and a GPU may be far faster. So where groups are long, a submission may be too, to fill it.
Index groups_at_once(const Dispatch& work, const vk::PhysicalDeviceLimits& limits) {
    const auto within = [&](double seconds) {
        return static_cast<Index>(seconds / std::max(work.seconds, seconds / limits.maxComputeWorkGroupCount[0]));
    };
    const Index filling = 16 * Adapter::kept().found().gpu.multiprocessors;
    return std::max({within(most_seconds), std::min(filling, within(10 * most_seconds)), Index{1}});
}

vk::BufferCopy region(Index from, Index to, Index bytes) {
    return {static_cast<vk::DeviceSize>(from), static_cast<vk::DeviceSize>(to), static_cast<vk::DeviceSize>(bytes)};
}

/// What was submitted before is done, and all that it wrote can be read at these stages.
void add_barrier(const vk::raii::CommandBuffer& commands, vk::PipelineStageFlags stages, vk::AccessFlags access) {
    commands.pipelineBarrier(
        Stage::eComputeShader | Stage::eTransfer, stages, {},
        vk::MemoryBarrier{.srcAccessMask = Access::eShaderWrite | Access::eTransferWrite, .dstAccessMask = access}, {},
        {});
}

vk::raii::DescriptorPool make_descriptor_pool(const vk::raii::Device& device) {
    const vk::DescriptorPoolSize size{vk::DescriptorType::eUniformBufferDynamic, 2};
    return device.createDescriptorPool({.flags = vk::DescriptorPoolCreateFlagBits::eFreeDescriptorSet,
                                        .maxSets = 2,
                                        .poolSizeCount = 1,
                                        .pPoolSizes = &size});
}

} // namespace

std::byte* address(BufferView view) {
    if (view.bytes == 0) {
        return nullptr;
    }
    const auto& all = dynamic_cast<const GpuBuffer&>(*view.buffer);
    if (view.offset % all.piece_bytes + view.bytes > all.piece_bytes) {
        throw unmet("a tensor of {} does not fit in one of the GPU's buffers, which have at most {}",
                    format_bytes(view.bytes), format_bytes(all.piece_bytes));
    }
    return all.pieces[view.offset / all.piece_bytes].address + view.offset % all.piece_bytes;
}

GpuStream::GpuStream(std::shared_ptr<Context> context)
    : context_(std::move(context)),
      command_pool_(context_->device().createCommandPool(
          {.flags = vk::CommandPoolCreateFlagBits::eTransient | vk::CommandPoolCreateFlagBits::eResetCommandBuffer,
           .queueFamilyIndex = context_->family()})),
      descriptor_pool_(make_descriptor_pool(context_->device())),
      batches_{make_batch(), make_batch()},
      staging_(staging_bytes, [this] { hand_over(); }) {}

GpuStream::Batch GpuStream::make_batch() const {
    const vk::raii::Device& device = context_->device();
    const vk::DescriptorSetLayout layout = context_->set_layout();
    Batch made{context_->allocate(staging_bytes + sizeof(std::uint32_t), true),
               std::move(device.allocateCommandBuffers({.commandPool = *command_pool_, .commandBufferCount = 1})[0]),
               std::move(device.allocateDescriptorSets(
                   {.descriptorPool = *descriptor_pool_, .descriptorSetCount = 1, .pSetLayouts = &layout})[0]),
               device.createFence({})};
    made.staging.mapped[staging_bytes] = {};
    const vk::DescriptorBufferInfo block{*made.staging.buffer, 0, sizeof(Uniforms)};
    device.updateDescriptorSets(vk::WriteDescriptorSet{.dstSet = *made.places,
                                                       .descriptorCount = 1,
                                                       .descriptorType = vk::DescriptorType::eUniformBufferDynamic,
                                                       .pBufferInfo = &block},
                                {});
    return made;
}

template <class Action>
void GpuStream::guarded(const Action& action) {
    if (failure_) {
        throw Error(*failure_);
    }
    try {
        attempt("run its kernels", action);
    } catch (const Error& error) {
        failure_ = error;
        context_->give_up();
        // What is still running must not outlive the memory that the caller is about to free.
        for (const Batch& each : batches_) {
            if (const VkFence done = *each.done; each.state == Batch::State::Submitted) {
                context_->device().getDispatcher()->vkWaitForFences(*context_->device(), 1, &done, VK_TRUE, UINT64_MAX);
            }
        }
        throw;
    }
}

const vk::raii::CommandBuffer& GpuStream::next_command(bool overlaps) {
    if (Batch& own = batch(); own.state == Batch::State::Idle) {
        own.commands.begin({.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit});
        own.state = Batch::State::Recording;
    }
    if (!overlaps) {
        add_barrier(batch().commands, Stage::eComputeShader | Stage::eTransfer,
                    Access::eShaderRead | Access::eShaderWrite | Access::eTransferRead | Access::eTransferWrite);
    }
    return batch().commands;
}

void GpuStream::hand_over() {
    if (Batch& own = batch(); own.state == Batch::State::Recording) {
        add_barrier(own.commands, Stage::eHost, Access::eHostRead);
        own.commands.end();
        context_->submit(*own.commands, *own.done);
        own.state = Batch::State::Submitted;
    }
    retire(batches_.at(1 - staging_.in_use()));
}

void GpuStream::retire(Batch& finished) {
    if (finished.state != Batch::State::Submitted) {
        return;
    }
    while (context_->device().waitForFences(*finished.done, VK_TRUE, UINT64_MAX) == vk::Result::eTimeout) {
    }
    context_->device().resetFences(*finished.done);
    finished.state = Batch::State::Idle;
    finished.seconds = 0;
    if (finished.staging.mapped[staging_bytes] != std::byte{0}) {
        throw unmet("{} is a software renderer, which cuts long loops short, and this job has some; use --device cpu",
                    Adapter::kept().found().gpu.name);
    }
    for (const auto& [from, to] : finished.downloads) {
        std::memcpy(to.data(), from, to.size());
    }
    finished.downloads.clear();
}

void GpuStream::dispatch(const Dispatch& work, vk::Pipeline pipeline) {
    const vk::PhysicalDeviceLimits& limits = context_->limits();
    const Index most_groups = groups_at_once(work, limits);
    guarded([&] {
        for (Index first = 0; first < work.groups; first += most_groups) {
            const Index groups = std::min(most_groups, work.groups - first);
            const double seconds = std::max(static_cast<double>(groups) * work.seconds, least_seconds);
            if (batch().seconds + seconds > most_seconds) {
                staging_.swap();
            }
            const Index start = staging_.take(
                sizeof(Uniforms), std::max<Index>(static_cast<Index>(limits.minUniformBufferOffsetAlignment), 16));
            Batch& own = batch();
            own.seconds += seconds;
            Uniforms uniforms{.first_group = static_cast<std::uint32_t>(first),
                              .fault = own.staging.address + staging_bytes};
            std::ranges::copy(work.places, uniforms.places.begin());
            std::memcpy(own.staging.mapped + start, &uniforms, sizeof uniforms);

            const vk::raii::CommandBuffer& commands = next_command(work.overlaps || first > 0);
            commands.bindPipeline(vk::PipelineBindPoint::eCompute, pipeline);
            commands.bindDescriptorSets(vk::PipelineBindPoint::eCompute, context_->layout(), 0, *own.places,
                                        static_cast<std::uint32_t>(start));
            commands.pushConstants<std::uint32_t>(context_->layout(), vk::ShaderStageFlagBits::eCompute, 0,
                                                  work.arguments);
            commands.dispatch(static_cast<std::uint32_t>(groups), 1, 1);
        }
    });
}

void GpuStream::upload(std::span<const std::byte> from, BufferView to) {
    ensure(std::ssize(from) == to.bytes, "both ends of a copy have the same size");
    guarded([&] {
        for_pieces(to, [&](Index before, vk::Buffer buffer, Index offset, Index total) {
            staging_.in_pieces(total, [&](Index done, Index start, Index bytes) {
                std::ranges::copy(from.subspan(before + done, bytes), batch().staging.mapped + start);
                next_command().copyBuffer(*batch().staging.buffer, buffer, region(start, offset + done, bytes));
            });
        });
    });
}

void GpuStream::download(BufferView from, std::span<std::byte> to) {
    ensure(from.bytes == std::ssize(to), "both ends of a copy have the same size");
    guarded([&] {
        for_pieces(from, [&](Index before, vk::Buffer buffer, Index offset, Index total) {
            staging_.in_pieces(total, [&](Index done, Index start, Index bytes) {
                next_command().copyBuffer(buffer, *batch().staging.buffer, region(offset + done, start, bytes));
                batch().downloads.emplace_back(batch().staging.mapped + start, to.subspan(before + done, bytes));
            });
        });
    });
}

void GpuStream::copy(BufferView from, BufferView to) {
    ensure(from.bytes == to.bytes, "both ends of a copy have the same size");
    guarded([&] {
        for_pieces(from, [&](Index before, vk::Buffer source, Index offset, Index total) {
            for_pieces(to.part(before, total), [&](Index done, vk::Buffer buffer, Index start, Index bytes) {
                next_command().copyBuffer(source, buffer, region(offset + done, start, bytes));
            });
        });
    });
}

/// Vulkan fills whole words, so the odd bytes at either end are uploaded.
void GpuStream::fill(BufferView to, std::byte value) {
    const std::array<std::byte, 3> odd{value, value, value};
    const Index head = std::min(round_up(to.offset, 4) - to.offset, to.bytes);
    const Index tail = (to.bytes - head) % 4;
    upload(std::span(odd).first(head), to.part(0, head));
    upload(std::span(odd).first(tail), to.part(to.bytes - tail, tail));
    guarded([&] {
        for_pieces(
            to.part(head, to.bytes - head - tail), [&](Index /*done*/, vk::Buffer buffer, Index offset, Index bytes) {
                next_command().fillBuffer(buffer, offset, bytes, 0x01010101U * static_cast<std::uint32_t>(value));
                batch().seconds += static_cast<double>(bytes) / Adapter::kept().found().gpu.bandwidth;
                if (batch().seconds > most_seconds) {
                    staging_.swap();
                }
            });
    });
}

void GpuStream::flush() {
    guarded([&] { staging_.swap(); });
}

void GpuStream::wait() {
    flush();
    flush();
}

void GpuStream::drain() noexcept {
    try {
        wait();
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the stream keeps its failure for wait()
    }
}

} // namespace vernier::vulkan
