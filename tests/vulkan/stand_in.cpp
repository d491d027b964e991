// Stands in for Vulkan's loader, and passes everything on to it, so that the software renderer can play other devices.
// It aborts if the program oversteps a limit that it has announced. The environment says what to play:
//
//   STAND_IN_KIND      integrated or discrete
//   STAND_IN_BUFFER    the bytes of the largest buffer; it then also has the least limits that Vulkan allows
//   STAND_IN_LOSE_AT   the submission at which the device is lost
//   STAND_IN_PORTABLE  it is listed and opened only as MoltenVK is
//   STAND_IN_LACKS     it has no buffer addresses

#define VK_NO_PROTOTYPES
#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <vector>

#include <dlfcn.h>
#include <vulkan/vulkan.h>

namespace {

constexpr std::uint32_t least_threads = 128;
constexpr std::string_view subset = "VK_KHR_portability_subset";

std::string setting(const std::string& name) {
    const char* value = std::getenv(("STAND_IN_" + name).c_str()); // NOLINT(concurrency-mt-unsafe): nothing sets any
    return value != nullptr ? value : "";
}

std::uint64_t number(const std::string& name) {
    return setting(name).empty() ? UINT64_MAX : std::stoull(setting(name));
}

void require(bool holds, const char* rule) {
    if (!holds) {
        std::fputs(rule, stderr);
        std::abort();
    }
}

std::map<std::string, PFN_vkVoidFunction>& originals() {
    static std::map<std::string, PFN_vkVoidFunction> all;
    return all;
}

#define ORIGINAL(name) reinterpret_cast<PFN_##name>(originals().at(#name))

template <class Structure, class Chain>
Structure* find_in(Chain* chain, VkStructureType type) {
    auto* link = static_cast<VkBaseOutStructure*>(chain->pNext);
    while (link != nullptr && link->sType != type) {
        link = link->pNext;
    }
    return reinterpret_cast<Structure*>(link);
}

void disguise(VkPhysicalDeviceProperties& properties) {
    if (!setting("KIND").empty()) {
        properties.deviceType = setting("KIND") == "discrete" ? VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU
                                                              : VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    }
    if (!setting("BUFFER").empty()) {
        properties.limits.maxComputeWorkGroupInvocations = least_threads;
        properties.limits.maxComputeSharedMemorySize = 16384;
        properties.limits.minUniformBufferOffsetAlignment = 256;
    }
}

void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
    ORIGINAL(vkGetPhysicalDeviceProperties)(device, properties);
    disguise(*properties);
}

void get_all_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* all) {
    ORIGINAL(vkGetPhysicalDeviceProperties2)(device, all);
    disguise(all->properties);
    if (auto* limits = find_in<VkPhysicalDeviceMaintenance3Properties>(
            all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES)) {
        limits->maxMemoryAllocationSize = std::min(limits->maxMemoryAllocationSize, number("BUFFER"));
    }
}

void get_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* all) {
    ORIGINAL(vkGetPhysicalDeviceFeatures2)(device, all);
    auto* newer = find_in<VkPhysicalDeviceVulkan12Features>(all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    if (newer != nullptr && !setting("LACKS").empty()) {
        newer->bufferDeviceAddress = VK_FALSE;
    }
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* memory, VkInstance* made) {
    const bool is_hidden =
        !setting("PORTABLE").empty() && (info->flags & VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR) == 0;
    return is_hidden ? VK_ERROR_INCOMPATIBLE_DRIVER : ORIGINAL(vkCreateInstance)(info, memory, made);
}

VkResult list_extensions(VkPhysicalDevice device, const char* layer, std::uint32_t* count, VkExtensionProperties* all) {
    const VkResult result = ORIGINAL(vkEnumerateDeviceExtensionProperties)(device, layer, count, all);
    if (!setting("PORTABLE").empty() && all != nullptr) {
        all[0] = {}; // In place of one that Vernier does not use.
        std::ranges::copy(subset, std::begin(all[0].extensionName));
    }
    return result;
}

VkResult create_device(VkPhysicalDevice device, const VkDeviceCreateInfo* info, const VkAllocationCallbacks* memory,
                       VkDevice* made) {
    std::vector names(info->ppEnabledExtensionNames, info->ppEnabledExtensionNames + info->enabledExtensionCount);
    require(std::erase(names, subset) == (setting("PORTABLE").empty() ? 0 : 1),
            "the subset is enabled if it is listed");
    VkDeviceCreateInfo passed = *info;
    passed.enabledExtensionCount = static_cast<std::uint32_t>(names.size());
    passed.ppEnabledExtensionNames = names.data();
    return ORIGINAL(vkCreateDevice)(device, &passed, memory, made);
}

/// Real devices allow far more than any staging buffer takes.
VkResult create_buffer(VkDevice device, const VkBufferCreateInfo* info, const VkAllocationCallbacks* memory,
                       VkBuffer* made) {
    require(info->size <= number("BUFFER") || (info->usage & VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT) != 0,
            "a buffer is no larger than the device allows");
    return ORIGINAL(vkCreateBuffer)(device, info, memory, made);
}

VkResult create_pipelines(VkDevice device, VkPipelineCache cache, std::uint32_t count,
                          const VkComputePipelineCreateInfo* all, const VkAllocationCallbacks* memory,
                          VkPipeline* made) {
    for (const VkComputePipelineCreateInfo& each : std::span(all, count)) {
        const std::uint32_t threads = *static_cast<const std::uint32_t*>(each.stage.pSpecializationInfo->pData);
        require(setting("BUFFER").empty() || threads <= least_threads, "a group has no more threads than allowed");
    }
    return ORIGINAL(vkCreateComputePipelines)(device, cache, count, all, memory, made);
}

VkResult submit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* work, VkFence done) {
    static std::atomic<std::uint64_t> submissions = 0;
    return ++submissions >= number("LOSE_AT") ? VK_ERROR_DEVICE_LOST
                                              : ORIGINAL(vkQueueSubmit)(queue, count, work, done);
}

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name);

PFN_vkVoidFunction in_place_of(const std::string& name, PFN_vkVoidFunction original) {
    const auto any = [](auto* function) { return reinterpret_cast<PFN_vkVoidFunction>(function); };
    static const std::map<std::string, PFN_vkVoidFunction> own{
        {"vkCreateBuffer", any(create_buffer)},
        {"vkCreateComputePipelines", any(create_pipelines)},
        {"vkCreateDevice", any(create_device)},
        {"vkCreateInstance", any(create_instance)},
        {"vkEnumerateDeviceExtensionProperties", any(list_extensions)},
        {"vkGetDeviceProcAddr", any(find_for_device)},
        {"vkGetPhysicalDeviceFeatures2", any(get_features)},
        {"vkGetPhysicalDeviceProperties", any(get_properties)},
        {"vkGetPhysicalDeviceProperties2", any(get_all_properties)},
        {"vkQueueSubmit", any(submit)}};
    if (original == nullptr || !own.contains(name)) {
        return original;
    }
    originals()[name] = original;
    return own.at(name);
}

PFN_vkVoidFunction find_for_device(VkDevice device, const char* name) {
    return in_place_of(name, ORIGINAL(vkGetDeviceProcAddr)(device, name));
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): Vulkan's name
extern "C" PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
    static const auto find =
        reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(dlopen(VERNIER_LOADER, RTLD_NOW), "vkGetInstanceProcAddr"));
    return in_place_of(name, find(instance, name));
}
