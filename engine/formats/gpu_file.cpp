#include "engine/formats/gpu_file.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/formats/format_version.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace vernier {
namespace {

constexpr std::string_view gpu_format = "vernier-device";
/// Version 1 describes a GPU that CUDA drives, and version 2 one that Vulkan does.
constexpr Index gpu_version = 2;

struct Profile {
    std::string_view name;
    std::string_view json;
};

constexpr auto profiles = std::to_array<Profile>({
#include "devices.inc" // The build makes it from resources/devices/.
});

constexpr std::array rated_types{DType::F32, DType::TF32, DType::F16, DType::BF16, DType::E4M3};

double read_rate(const JsonView& value) {
    // Far beyond any GPU either way, and near enough that no predicted time is zero or infinite.
    if (const double rate = value.number(); rate >= 1e6 && rate <= 1e20) {
        return rate;
    }
    throw value.unexpected("a rate for one second, like 3350e9");
}

Index read_capability(const JsonView& value) {
    const std::string text = value.is_text() || !value ? value.text() : fmt::format("{:.1f}", value.number());
    for (Index capability = Gpu::least_capability; capability < 1000; ++capability) {
        if (text == Gpu{.capability = capability}.capability_name()) {
            return capability;
        }
    }
    throw value.unexpected(R"(a compute capability of "8.0" or later)");
}

std::map<DType, double> read_flops(const JsonView& rates, Index capability) {
    std::vector<std::string_view> names;
    std::ranges::transform(rated_types, std::back_inserter(names), input_name);
    require_known_keys(rates, names);
    std::map<DType, double> flops;
    for (const DType dtype : rated_types) {
        if (const JsonView rate = rates[input_name(dtype)];
            rate || (capability > 0 ? !is_scaled(dtype) : dtype == DType::F32)) {
            flops[dtype] = read_rate(rate);
        }
    }
    if (flops.contains(DType::E4M3) && capability < Gpu::least_fp8_capability) {
        throw rates["fp8"].error("fp8 tensor cores need compute capability 8.9 or later");
    }
    return flops;
}

void read_vulkan_limits(const JsonView& root, Gpu& gpu) {
    constexpr Index multiple = Index{1} << 16;
    gpu.backend = root["backend"].text();
    if (gpu.backend != "vulkan") {
        throw root["backend"].unexpected(R"("vulkan")");
    }
    gpu.block_threads = root["block_threads"].integer(128);
    gpu.largest_buffer = root["largest_buffer"].integer(multiple, Index{1} << 32) / multiple * multiple;
    gpu.shares_host_memory = root["shares_host_memory"].boolean();
    if (std::ranges::any_of(gpu.flops,
                            [](const auto& rate) { return rate.first != DType::F32 && rate.first != DType::F16; })) {
        throw root["flops"].error("under Vulkan, only fp32 and fp16 have rates");
    }
}

} // namespace

std::vector<std::string_view> gpu_names() {
    std::vector<std::string_view> names;
    std::ranges::transform(profiles, std::back_inserter(names), &Profile::name);
    return names;
}

Gpu parse_gpu(const std::string& json, const std::string& place) {
    const JsonDocument document(json, place);
    require_unique_keys(json, place);
    return read_gpu(document.root());
}

Gpu load_gpu(const Named<Gpu>& source) {
    if (source.value) {
        return *source.value;
    }
    if (const auto* profile = std::ranges::find(profiles, lowercase(source.name), &Profile::name);
        profile != profiles.end()) {
        return parse_gpu(std::string(profile->json), source.name);
    }
    if (!path_exists(source.name)) {
        throw bad_input("--target: '{}' is neither a file nor a known GPU; the GPUs are {}", excerpt(source.name),
                        fmt::join(gpu_names(), ", "));
    }
    return parse_gpu(read_text(source.name, limits::device_file), source.name);
}

Gpu read_gpu(const JsonView& root) {
    if (root["format"].text_or("") != gpu_format) {
        throw root["format"].unexpected(gpu_format);
    }
    refuse_newer_version(root["version"], gpu_version, "device profile");
    const bool is_vulkan = root["version"] && root["version"].integer(1) == 2;
    std::vector<std::string_view> keys{"format",       "version",      "name",      "source", "multiprocessors",
                                       "memory_bytes", "shared_bytes", "bandwidth", "flops"};
    if (is_vulkan) {
        keys.insert(keys.end(), {"backend", "block_threads", "largest_buffer", "shares_host_memory"});
    } else {
        keys.emplace_back("compute_capability");
    }
    require_known_keys(root, keys);
    const Index capability = is_vulkan ? 0 : read_capability(root["compute_capability"]);
    Gpu gpu{.name = root["name"].text(),
            .source = root["source"].text(),
            .capability = capability,
            .multiprocessors = root["multiprocessors"].integer(1),
            .memory_bytes = root["memory_bytes"].integer(mebibyte),
            .shared_bytes = root["shared_bytes"].integer(Index{is_vulkan ? 16 : 48} << 10, mebibyte),
            .bandwidth = read_rate(root["bandwidth"]),
            .flops = read_flops(root["flops"], capability)};
    if (is_vulkan) {
        read_vulkan_limits(root, gpu);
    }
    return gpu;
}

std::string gpu_text(const Gpu& gpu) {
    Json flops;
    for (const auto& [dtype, rate] : gpu.flops) {
        flops[std::string(input_name(dtype))] = rate;
    }
    Json profile{
        {"format", gpu_format}, {"version", gpu.has_mma() ? 1 : 2}, {"name", gpu.name}, {"source", gpu.source}};
    profile.update(gpu.has_mma() ? Json{{"compute_capability", gpu.capability_name()}}
                                 : Json{{"backend", gpu.backend},
                                        {"block_threads", gpu.block_threads},
                                        {"largest_buffer", gpu.largest_buffer},
                                        {"shares_host_memory", gpu.shares_host_memory}});
    profile.update({{"multiprocessors", gpu.multiprocessors},
                    {"memory_bytes", gpu.memory_bytes},
                    {"shared_bytes", gpu.shared_bytes},
                    {"bandwidth", gpu.bandwidth},
                    {"flops", flops}});
    return to_text(profile);
}

} // namespace vernier
