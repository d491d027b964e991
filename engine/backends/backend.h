#pragma once

#include "engine/core/platform.h"
#include "engine/runtime/device.h"

#include <optional>

namespace vernier {

/// How to set a backend up. An empty choice leaves it to the backend, which refuses one that it cannot honour.
struct DeviceOptions {
    std::optional<Index> threads;
    std::string isa;  ///< The CPU's instruction set.
    std::string gemm; ///< Who multiplies matrices, like "packed" on a CPU, or "cublaslt" or "tiled" on a GPU.
    std::optional<Index> streams; ///< On a GPU.
    std::optional<Gpu> gpu;       ///< To plan for, in place of the one that is here.
};

/// One way to set a backend up that runs different code from the others.
struct Variant {
    std::string name;
    DeviceOptions options;
    std::optional<std::string> unavailable; ///< Why not here.
};

/// A kind of device, as the registry lists it.
struct Backend {
    std::string_view name;
    std::vector<Variant> (*variants)();
    /// The same options, with every choice made.
    DeviceOptions (*resolve)(const DeviceOptions&);
    std::unique_ptr<Target> (*make_target)(const DeviceOptions&);
    std::unique_ptr<Device> (*open)(const DeviceOptions&);
    /// Why no such device can be opened here, if none can.
    std::optional<std::string> (*why_unavailable)() = [] { return std::optional<std::string>(); };
    /// Whether the options are all of its own kind. They may still be wrong.
    bool (*takes)(const DeviceOptions&) = [](const DeviceOptions&) { return true; };
    /// The memory that a plan can have now, as PlanReport::needed_bytes() counts it.
    Index (*available_memory)(const DeviceOptions&) = [](const DeviceOptions&) { return vernier::available_memory(); };
    /// Of a GPU's driver, as text that changes with it.
    std::string (*driver_release)() = nullptr;
    /// If not, the ranks of a machine share one device, and its memory.
    bool gives_each_rank_its_own = false;
};

} // namespace vernier
