#include "engine/train/trusted_device.h"

#include "engine/backends/registry.h"
#include "engine/core/monitor.h"
#include "engine/formats/json.h"
#include "engine/planner/device_cache.h"
#include "engine/train/training_check.h"

#include <nlohmann/json.hpp>

#include <array>

#include <dlfcn.h>

namespace vernier {
namespace {

constexpr const char* gpu_backend = "cuda";

/// The program or library that holds this code, by its size and time, which change whenever it is linked.
std::string build_stamp() {
    Dl_info found{};
    dladdr(reinterpret_cast<const void*>(&why_distrust_gpu), &found);
    const fs::path named = found.dli_fname != nullptr ? found.dli_fname : "";
    const fs::path file = named.filename().string().find(".so") != std::string::npos ? named : fs::path(own_program());
    std::error_code ignored;
    return fmt::format("{} {}", fs::file_size(file, ignored),
                       fs::last_write_time(file, ignored).time_since_epoch().count());
}

/// The first case that fails, or else empty.
std::string short_self_test(Monitor& monitor) {
    // Between them, they run every kernel of a decoder, with and without tensor cores.
    constexpr std::array<std::pair<const char*, const char*>, 2> cases{{{"gpt2", "fp32"}, {"qwen3", "bf16-mixed"}}};
    Meter meter(monitor, "test the GPU", Progress::Unit::Cases, std::ssize(cases));
    QuietMonitor quiet(monitor);
    for (const auto& [family, policy] : cases) {
        const CaseResult result = TrainingOracle(family).check({.device = gpu_backend, .policy = policy}, quiet);
        if (result.verdict == CaseResult::Verdict::Failed) {
            return fmt::format("training a small {} under {}: {}", family, policy, result.detail);
        }
        meter.advance(1);
    }
    return "";
}

std::optional<std::string> kept_verdict(const fs::path& file) {
    try {
        return JsonDocument::load(file).root()["failure"].text();
    } catch (const Error& /*absent_or_damaged*/) {
        return std::nullopt;
    }
}

void keep_verdict(const fs::path& file, const std::string& failure, Monitor& monitor) {
    try {
        make_folders(file.parent_path());
        write_file(file, to_text({{"failure", failure}}) + "\n");
    } catch (const Error& error) {
        monitor.warn(fmt::format("{}; the GPU will be tested again; see XDG_CACHE_HOME", error.what()));
    }
}

} // namespace

std::optional<std::string> why_distrust_gpu(Monitor& monitor) {
    const fs::path file = device_cache_file("verdicts", find_backend(gpu_backend).make_target({})->spec(),
                                            fmt::format("\n{}\n{}", nvidia_driver_release(), build_stamp()));
    std::optional<std::string> failure = kept_verdict(file);
    if (!failure) {
        try {
            failure = short_self_test(monitor);
        } catch (const Error& error) { // It may only be busy, so this is not kept.
            monitor.throw_if_stopped();
            return fmt::format("its self-test ended early: {}", error.what());
        }
        keep_verdict(file, *failure, monitor);
    }
    if (failure->empty()) {
        return std::nullopt;
    }
    return fmt::format(
        "it failed its self-test in {}; see `vernier selftest --device {}`, and remove {} to test it again", *failure,
        gpu_backend, file.string());
}

const Backend& choose_backend(std::string_view name, const DeviceOptions& options, Monitor& monitor) {
    const Backend& backend = find_backend(name, options);
    warn_if_not_the_gpu(name, options, monitor);
    const bool is_chosen = name == "auto" && backend.name == gpu_backend && !options.gpu;
    const std::optional<std::string> reason = is_chosen ? why_distrust_gpu(monitor) : std::nullopt;
    if (!reason) {
        return backend;
    }
    const Backend& cpu = find_backend("cpu");
    if (!cpu.takes(options)) {
        throw unmet("the options ask for the GPU, but {}; --device {} takes it all the same", *reason, gpu_backend);
    }
    monitor.warn(fmt::format("using the CPU and not the GPU: {}", *reason));
    return cpu;
}

} // namespace vernier
