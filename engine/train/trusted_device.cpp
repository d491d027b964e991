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

/// What was found of a GPU.
struct Verdict {
    std::string failure;           ///< The first case of its self-test that failed, if any did.
    std::optional<double> speedup; ///< Over the CPU, if that was measured.
};

/// The program or library that holds this code, by its size and time, which change whenever it is linked.
std::string build_stamp() {
    Dl_info found{};
    dladdr(reinterpret_cast<const void*>(&objection_to), &found);
    const fs::path named = found.dli_fname != nullptr ? found.dli_fname : "";
    const fs::path file = named.filename().string().starts_with("lib") ? named : fs::path(own_program());
    std::error_code ignored;
    return fmt::format("{} {}", fs::file_size(file, ignored),
                       fs::last_write_time(file, ignored).time_since_epoch().count());
}

/// The first case that fails, or else empty.
std::string short_self_test(const std::string& device, Monitor& monitor) {
    // Between them, they run every kernel of a decoder, with and without tensor cores.
    constexpr std::array<std::pair<const char*, const char*>, 2> cases{{{"gpt2", "fp32"}, {"qwen3", "bf16-mixed"}}};
    Meter meter(monitor, "test the GPU", Progress::Unit::Cases, std::ssize(cases));
    QuietMonitor quiet(monitor);
    for (const auto& [family, policy] : cases) {
        const CaseResult result = TrainingOracle(family).check({.device = device, .policy = policy}, quiet);
        if (result.verdict == CaseResult::Verdict::Failed) {
            return fmt::format("training a small {} under {}: {}", family, policy, result.detail);
        }
        meter.advance(1);
    }
    return "";
}

/// A GPU without tensor cores may be old, or built into a processor, and many of those are slower than the CPU.
Verdict examine(const Backend& gpu, Monitor& monitor) {
    const std::string name(gpu.name);
    const std::unique_ptr<Device> kept_open = gpu.open({}); // So that the runs share what its driver compiles.
    Verdict verdict{short_self_test(name, monitor)};
    if (verdict.failure.empty() && !kept_open->target().spec().has_bf16_tensor_cores()) {
        QuietMonitor quiet(monitor);
        verdict.speedup = time_a_step("cpu", quiet) / time_a_step(name, quiet);
    }
    return verdict;
}

std::optional<Verdict> kept_verdict(const fs::path& file) {
    try {
        const JsonDocument kept = JsonDocument::load(file);
        const JsonView speedup = kept.root()["speedup"];
        return Verdict{kept.root()["failure"].text(), speedup ? std::optional(speedup.number()) : std::nullopt};
    } catch (const Error& /*absent_or_damaged*/) {
        return std::nullopt;
    }
}

void keep_verdict(const fs::path& file, const Verdict& verdict, Monitor& monitor) {
    Json json{{"failure", verdict.failure}};
    if (verdict.speedup) {
        json["speedup"] = *verdict.speedup;
    }
    try {
        make_folders(file.parent_path());
        write_file(file, to_text(json) + "\n");
    } catch (const Error& error) {
        monitor.warn(fmt::format("{}; the GPU will be tested again; see XDG_CACHE_HOME", error.what()));
    }
}

} // namespace

std::optional<Objection> objection_to(const Backend& gpu, Monitor& monitor) {
    const DeviceSpec spec = gpu.make_target({})->spec();
    const std::string rival = find_backend("cpu").make_target({})->spec().describe();
    const fs::path file =
        device_cache_file("verdicts", spec, fmt::format("\n{}\n{}\n{}", gpu.driver_release(), build_stamp(), rival));
    std::optional<Verdict> verdict = kept_verdict(file);
    if (!verdict) {
        try {
            verdict = examine(gpu, monitor);
        } catch (const Error& error) { // It may only be busy, so this is not kept.
            monitor.throw_if_stopped();
            return Objection{fmt::format("its self-test ended early: {}", error.what())};
        }
        keep_verdict(file, *verdict, monitor);
    }
    if (!verdict->failure.empty()) {
        return Objection{fmt::format(
            "it failed its self-test in {}; see `vernier selftest --device {}`, and remove {} to test it again",
            verdict->failure, gpu.name, file.string())};
    }
    // A few steps are timed no better than this.
    if (constexpr double least_speedup = 1.1; verdict->speedup.value_or(least_speedup) < least_speedup) {
        return Objection{fmt::format("in a short training, the {} had {:.2g} times the CPU's speed; --device {} takes "
                                     "it all the same, and removing {} times it again",
                                     spec.gpu.value_or(Gpu{}).name, verdict->speedup.value_or(0), gpu.name,
                                     file.string()),
                         false};
    }
    return std::nullopt;
}

const Backend& choose_backend(std::string_view name, const DeviceOptions& options, Monitor& monitor) {
    const Backend& backend = find_backend(name, options);
    warn_if_not_the_gpu(name, options, monitor);
    const Backend& cpu = find_backend("cpu");
    const bool is_chosen = name == "auto" && &backend != &cpu && !options.gpu;
    const std::optional<Objection> objection = is_chosen ? objection_to(backend, monitor) : std::nullopt;
    if (!objection || (!objection->is_a_fault && !cpu.takes(options))) {
        return backend;
    }
    if (!cpu.takes(options)) {
        throw unmet("the options ask for the GPU, but {}; --device {} takes it all the same", objection->reason,
                    backend.name);
    }
    const std::string message = fmt::format("using the CPU and not the GPU: {}", objection->reason);
    objection->is_a_fault ? monitor.warn(message) : monitor.note(message);
    return cpu;
}

} // namespace vernier
