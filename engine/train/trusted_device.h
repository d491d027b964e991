#pragma once

#include "engine/backends/backend.h"
#include "engine/core/monitor.h"

namespace vernier {

/// Why "auto" should not use the GPU that is here, if it should not. The first time for each GPU, driver and build,
/// this trains two small models on it and compares them with the reference. The user's cache keeps the verdict.
std::optional<std::string> why_distrust_gpu(Monitor& monitor);

/// As find_backend(), except that "auto" passes over a GPU that is distrusted. It warns whenever it passes over one.
const Backend& choose_backend(std::string_view name, const DeviceOptions& options, Monitor& monitor);

} // namespace vernier
