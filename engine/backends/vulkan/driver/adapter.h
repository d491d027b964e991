#pragma once

#define VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL 0
#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VK_NO_PROTOTYPES

#include "engine/backends/vulkan/dispatch.h"
#include "engine/backends/vulkan/driver.h"

#include <vulkan/vulkan_raii.hpp>

namespace vernier::vulkan {

/// Does something with Vulkan, and turns its failure into an Error that says what was tried.
template <class Action>
decltype(auto) attempt(std::string_view what, const Action& action) {
    try {
        return action();
    } catch (const vk::DeviceLostError&) {
        throw unmet("Vulkan failed to {}: the device was lost, as when its driver resets it", what);
    } catch (const vk::SystemError& error) {
        throw unmet("Vulkan failed to {}: {}", what, error.code().message());
    }
}

/// The physical device that Vernier uses, and what it offers.
class Adapter {
public:
    /// Throws an Error that says why there is none to use.
    Adapter();
    /// One that stays until the process ends, for a job that will use the device.
    static const Adapter& kept();

    [[nodiscard]] const vk::raii::PhysicalDevice& physical() const { return physical_; }
    [[nodiscard]] const Found& found() const { return found_; }
    /// Zeros if it has none that Vernier can use.
    [[nodiscard]] const CooperativeShape& cooperative_shape() const { return shape_; }
    [[nodiscard]] Index free_memory() const;

    /// With the features that the shaders need, and one queue of this family.
    [[nodiscard]] vk::raii::Device open(std::uint32_t family) const;
    [[nodiscard]] std::uint32_t compute_family() const;

private:
    [[nodiscard]] CooperativeShape find_cooperative_shape() const;
    [[nodiscard]] Found describe() const;

    vk::raii::Context loader_;
    vk::raii::Instance instance_;
    vk::raii::PhysicalDevice physical_;
    CooperativeShape shape_;
    Found found_;
};

} // namespace vernier::vulkan
