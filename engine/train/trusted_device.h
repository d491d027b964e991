#pragma once

#include "engine/backends/backend.h"
#include "engine/core/monitor.h"

namespace vernier {

/// Why "auto" should pass over a GPU.
struct Objection {
    std::string reason;
    bool is_a_fault = true; ///< Or else the GPU is only slower than the CPU.
};

/// The first time for each GPU, driver and build, this trains two small models on it and compares them with the
/// reference. One without tensor cores for bf16 must also beat the CPU in a few steps. The user's cache keeps the
/// verdict.
std::optional<Objection> objection_to(const Backend& gpu, Monitor& monitor);

/// As find_backend(), except that "auto" passes over a GPU that there is an objection to, and says so.
const Backend& choose_backend(std::string_view name, const DeviceOptions& options, Monitor& monitor);

} // namespace vernier
