#include "engine/backends/vulkan/driver/adapter.h"

#include "engine/core/platform.h"
#include "engine/core/units.h"
#include "kernels/vulkan/shaders.h"

#include <fmt/ranges.h>

#include <dlfcn.h>

namespace vernier::vulkan {
namespace {

using Features12 = vk::PhysicalDeviceVulkan12Features;
using Floats = vk::PhysicalDeviceFloatControlsProperties;
using Type = vk::PhysicalDeviceType;

std::atomic<Index> left_by_drivers = 0; // NOLINT(*-avoid-non-const-global-variables): it is of the process

// VK_KHR_cooperative_matrix is newer than Debian 12's headers.

constexpr const char* cooperative_extension = "VK_KHR_cooperative_matrix";

struct CooperativeFeatures {
    std::int32_t structure = 1000506000;
    void* next = nullptr;
    vk::Bool32 matrices = VK_TRUE, robust_access = VK_FALSE;
};

struct CooperativeProperties {
    static constexpr std::int32_t fp16 = 0, fp32 = 1, subgroup = 3;

    std::int32_t structure = 1000506001;
    void* next = nullptr;
    std::uint32_t m = 0, n = 0, k = 0;
    std::array<std::int32_t, 4> types{}; ///< Of both operands, the addend and the result.
    vk::Bool32 saturates = VK_FALSE;
    std::int32_t scope = 0;
};

bool lists(const std::vector<vk::ExtensionProperties>& extensions, std::string_view name) {
    return std::ranges::any_of(extensions, [&](const auto& each) { return name == each.extensionName.data(); });
}

vk::raii::Context load_vulkan() {
    static void* const library = open_library("vulkan", 1);
    if (library == nullptr) {
        throw unmet("Vulkan's loader is not installed; on Debian it is libvulkan1, and in Homebrew vulkan-loader");
    }
    return {reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(library, "vkGetInstanceProcAddr"))};
}

/// MoltenVK is listed only to a program that says that it can do with a subset of Vulkan.
vk::raii::Instance make_instance(const vk::raii::Context& loader) {
    const char* const portability = "VK_KHR_portability_enumeration";
    const bool has_portability = lists(loader.enumerateInstanceExtensionProperties(), portability);
    const vk::ApplicationInfo application{.pApplicationName = "Vernier", .apiVersion = VK_API_VERSION_1_3};
    try {
        return loader.createInstance({.flags = has_portability ? vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR
                                                               : vk::InstanceCreateFlags{},
                                      .pApplicationInfo = &application,
                                      .enabledExtensionCount = has_portability ? 1U : 0U,
                                      .ppEnabledExtensionNames = &portability});
    } catch (const vk::IncompatibleDriverError&) {
        throw unmet("no Vulkan driver is installed; on Debian, AMD's and Intel's are in mesa-vulkan-drivers");
    }
}

std::string name_of(const vk::raii::PhysicalDevice& device) {
    return device.getProperties().deviceName.data();
}

/// The first thing that the shaders need and the device lacks. Empty if there is none.
std::string_view what_it_lacks(const vk::raii::PhysicalDevice& device) {
    if (device.getProperties().apiVersion < VK_API_VERSION_1_2) {
        return "Vulkan 1.2";
    }
    const auto features =
        device.getFeatures2<vk::PhysicalDeviceFeatures2, vk::PhysicalDeviceVulkan11Features, Features12>();
    const auto properties =
        device.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceVulkan12Properties>();
    for (const auto& [offered, name] : std::initializer_list<std::pair<vk::Bool32, std::string_view>>{
             {features.get<Features12>().bufferDeviceAddress, "bufferDeviceAddress"},
             {features.get<Features12>().storageBuffer8BitAccess, "storageBuffer8BitAccess"},
             {features.get<vk::PhysicalDeviceVulkan11Features>().storageBuffer16BitAccess, "storageBuffer16BitAccess"},
             {properties.get<vk::PhysicalDeviceVulkan12Properties>().shaderSignedZeroInfNanPreserveFloat32,
              "shaderSignedZeroInfNanPreserveFloat32"}}) {
        if (offered == VK_FALSE) {
            return name;
        }
    }
    return {};
}

bool is_software(const vk::raii::PhysicalDevice& device) {
    return device.getProperties().deviceType == Type::eCpu;
}

bool is_discrete(const vk::raii::PhysicalDevice& device) {
    return device.getProperties().deviceType == Type::eDiscreteGpu;
}

/// A discrete GPU works in its largest heap, since the others lie across the bus. Any other can use them all.
template <class BytesOf>
Index in_usable_heaps(const vk::raii::PhysicalDevice& device, const BytesOf& bytes_of) {
    const vk::PhysicalDeviceMemoryProperties memory = device.getMemoryProperties();
    Index largest_own = 0;
    Index all = 0;
    for (std::uint32_t i = 0; i < memory.memoryHeapCount; ++i) {
        const Index bytes = bytes_of(i, static_cast<Index>(memory.memoryHeaps[i].size));
        all += bytes;
        largest_own = memory.memoryHeaps[i].flags & vk::MemoryHeapFlagBits::eDeviceLocal ? std::max(largest_own, bytes)
                                                                                         : largest_own;
    }
    return is_discrete(device) ? largest_own : all;
}

Index memory_of(const vk::raii::PhysicalDevice& device) {
    return in_usable_heaps(device, [](std::uint32_t /*heap*/, Index size) { return size; });
}

vk::raii::PhysicalDevice choose_device(const vk::raii::Instance& instance) {
    std::vector<vk::raii::PhysicalDevice> all = instance.enumeratePhysicalDevices();
    std::vector<std::string> names;
    std::ranges::transform(all, std::back_inserter(names), name_of);
    const std::string wanted = environment(device_variable).value_or("");
    std::erase_if(all, [&](const auto& each) { return name_of(each).find(wanted) == std::string::npos; });
    if (all.empty()) {
        throw names.empty() ? unmet("Vulkan's drivers find no device")
                            : unmet("VERNIER_VULKAN_DEVICE is '{}', which is no part of the name of {}", wanted,
                                    fmt::join(names, " or of "));
    }
    vk::raii::PhysicalDevice& best = *std::ranges::max_element(all, {}, [](const auto& each) {
        return std::tuple(what_it_lacks(each).empty(), !is_software(each), is_discrete(each), memory_of(each));
    });
    if (const std::string_view lacking = what_it_lacks(best); !lacking.empty()) {
        throw unmet("the driver of {} lacks {}", name_of(best), lacking);
    }
    return std::move(best);
}

/// Shaders count bytes in 32 bits.
Index largest_buffer_of(const vk::raii::PhysicalDevice& device) {
    constexpr vk::DeviceSize multiple = 1U << 16U;
    vk::PhysicalDeviceMaintenance4Properties buffers{.maxBufferSize = std::numeric_limits<std::uint32_t>::max()};
    vk::PhysicalDeviceMaintenance3Properties allocations{
        .pNext = device.getProperties().apiVersion >= VK_API_VERSION_1_3 ? &buffers : nullptr};
    vk::PhysicalDeviceProperties2 all{.pNext = &allocations};
    device.getDispatcher()->vkGetPhysicalDeviceProperties2(*device, &static_cast<VkPhysicalDeviceProperties2&>(all));
    const vk::DeviceSize largest = std::min({allocations.maxMemoryAllocationSize, buffers.maxBufferSize,
                                             vk::DeviceSize{std::numeric_limits<std::uint32_t>::max()}});
    return static_cast<Index>(largest / multiple * multiple);
}

} // namespace

Adapter::Adapter()
    : loader_(load_vulkan()),
      instance_(make_instance(loader_)),
      physical_(choose_device(instance_)),
      shape_(find_cooperative_shape()),
      found_(describe()) {}

/// It is never destroyed, since drivers may be unloaded before static objects are.
const Adapter& Adapter::kept() {
    static const Adapter* const adapter = new Adapter; // NOLINT(*-owning-memory)
    return *adapter;
}

CooperativeShape Adapter::find_cooperative_shape() const {
    if (kernels::vulkan::spirv_of("gemm_cooperative").empty() ||
        physical_.getProperties().apiVersion < VK_API_VERSION_1_3 ||
        !lists(physical_.enumerateDeviceExtensionProperties(), cooperative_extension)) {
        return {};
    }
    const auto properties =
        physical_.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceSubgroupProperties, Floats>();
    const std::uint32_t lanes = properties.get<vk::PhysicalDeviceSubgroupProperties>().subgroupSize;
    if (physical_.getFeatures2<vk::PhysicalDeviceFeatures2, Features12>().get<Features12>().shaderFloat16 == VK_FALSE ||
        properties.get<Floats>().shaderSignedZeroInfNanPreserveFloat16 == VK_FALSE ||
        4 * lanes > physical_.getProperties().limits.maxComputeWorkGroupInvocations) {
        return {};
    }
    const auto list = reinterpret_cast<VkResult (*)(VkPhysicalDevice, std::uint32_t*, CooperativeProperties*)>(
        instance_.getProcAddr("vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR"));
    std::uint32_t count = 0;
    list(*physical_, &count, nullptr);
    std::vector<CooperativeProperties> offered(count);
    list(*physical_, &count, offered.data());
    CooperativeShape best;
    for (const CooperativeProperties& each : offered) {
        const auto divides_tiles = [](std::uint32_t side) { return side == 8 || side == 16; };
        if (each.types == std::array{each.fp16, each.fp16, each.fp32, each.fp32} && each.scope == each.subgroup &&
            std::ranges::all_of(std::array{each.m, each.n, each.k}, divides_tiles) &&
            each.m * each.n * each.k > best.m * best.n * best.k) {
            best = {each.m, each.n, each.k, lanes};
        }
    }
    return best;
}

/// Vulkan tells no rates. These are those of a slow device of each kind, so that no submission turns out long.
Found Adapter::describe() const {
    const auto properties =
        physical_.getProperties2<vk::PhysicalDeviceProperties2, vk::PhysicalDeviceDriverProperties>();
    const vk::PhysicalDeviceProperties& basics = properties.get<vk::PhysicalDeviceProperties2>().properties;
    const auto& driver = properties.get<vk::PhysicalDeviceDriverProperties>();
    const double flops = is_discrete(physical_) ? 2e12 : 2e11;
    Gpu gpu{.name = name_of(physical_),
            .source = "its driver, with the rates of a slow GPU of its kind",
            .multiprocessors = is_discrete(physical_) ? 64 : 16,
            .memory_bytes = memory_of(physical_),
            .shared_bytes = basics.limits.maxComputeSharedMemorySize,
            .bandwidth = flops / 10,
            .flops = {{DType::F32, flops}},
            .backend = "vulkan",
            .block_threads =
                std::min(basics.limits.maxComputeWorkGroupInvocations, basics.limits.maxComputeWorkGroupSize[0]),
            .largest_buffer = largest_buffer_of(physical_),
            .shares_host_memory = !is_discrete(physical_)};
    if (shape_.m > 0) {
        gpu.flops[DType::F16] = 2 * flops;
    }
    return {gpu, fmt::format("{} {} {}", driver.driverName.data(), driver.driverInfo.data(), basics.driverVersion),
            is_software(physical_)};
}

Index Adapter::free_memory() const {
    if (!lists(physical_.enumerateDeviceExtensionProperties(), VK_EXT_MEMORY_BUDGET_EXTENSION_NAME)) {
        return found_.gpu.memory_bytes;
    }
    using Budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT;
    const auto properties = physical_.getMemoryProperties2<vk::PhysicalDeviceMemoryProperties2, Budget>();
    return in_usable_heaps(physical_, [&budget = properties.get<Budget>()](std::uint32_t heap, Index /*size*/) {
        return static_cast<Index>(budget.heapBudget[heap] - std::min(budget.heapUsage[heap], budget.heapBudget[heap]));
    });
}

/// One that draws nothing is best, since the desktop does not queue behind it.
std::uint32_t Adapter::compute_family() const {
    const std::vector families = physical_.getQueueFamilyProperties();
    const auto best = std::ranges::max_element(families, {}, [](const vk::QueueFamilyProperties& each) {
        return std::pair(static_cast<bool>(each.queueFlags & vk::QueueFlagBits::eCompute),
                         !(each.queueFlags & vk::QueueFlagBits::eGraphics));
    });
    return static_cast<std::uint32_t>(best - families.begin());
}

vk::raii::Device Adapter::open(std::uint32_t family) const {
    const vk::Bool32 cooperates = shape_.m > 0 ? VK_TRUE : VK_FALSE;
    CooperativeFeatures matrices;
    vk::PhysicalDeviceVulkan13Features for_matrices{.pNext = &matrices, .computeFullSubgroups = VK_TRUE};
    Features12 newer{.pNext = shape_.m > 0 ? &for_matrices : nullptr,
                     .storageBuffer8BitAccess = VK_TRUE,
                     .shaderFloat16 = cooperates,
                     .bufferDeviceAddress = VK_TRUE,
                     .vulkanMemoryModel = cooperates,
                     .vulkanMemoryModelDeviceScope = cooperates};
    const vk::PhysicalDeviceVulkan11Features features{.pNext = &newer, .storageBuffer16BitAccess = VK_TRUE};
    std::vector<const char*> extensions;
    if (shape_.m > 0) {
        extensions.push_back(cooperative_extension);
    }
    // A device that has this one must be told that the program knows. What it may then lack is all for drawing.
    if (const char* subset = "VK_KHR_portability_subset";
        lists(physical_.enumerateDeviceExtensionProperties(), subset)) {
        extensions.push_back(subset);
    }
    const float priority = 0;
    const vk::DeviceQueueCreateInfo queue{.queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &priority};
    return physical_.createDevice({.pNext = &features,
                                   .queueCreateInfoCount = 1,
                                   .pQueueCreateInfos = &queue,
                                   .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                   .ppEnabledExtensionNames = extensions.data()});
}

/// An instance loads every driver, so it is made once to ask, and then let go: the run may be on the CPU.
Found find_gpu() {
    static const std::variant<Found, Error> outcome = [] {
        const Index before = resident_memory();
        std::variant<Found, Error> found;
        try {
            found = attempt("start", [] { return Adapter().found(); });
        } catch (const Error& error) {
            found = error;
        }
        // In coarse steps, so that a plan is the same from one run to the next.
        left_by_drivers = std::max<Index>(resident_memory() - before + 4 * mebibyte, 0) / (8 * mebibyte) * 8 * mebibyte;
        return found;
    }();
    if (const auto* error = std::get_if<Error>(&outcome)) {
        throw Error(*error);
    }
    return std::get<Found>(outcome);
}

Index free_gpu_memory() {
    return attempt("ask for the free memory", [] { return Adapter::kept().free_memory(); });
}

Index bytes_left_by_drivers() {
    return left_by_drivers;
}

} // namespace vernier::vulkan
