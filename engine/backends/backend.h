#pragma once

#include "engine/runtime/device.h"

#include <optional>

namespace vernier {

/// How to set a backend up. An empty choice leaves it to the backend, which refuses one that it cannot honour.
struct DeviceOptions {
    std::optional<Index> threads;
    std::string isa;  ///< The CPU's instruction set.
    std::string gemm; ///< Who multiplies the CPU's matrices: "packed" or "cblas".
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
};

} // namespace vernier
