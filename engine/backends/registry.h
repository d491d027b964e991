#pragma once

#include "engine/backends/backend.h"
#include "engine/core/monitor.h"

namespace vernier {

struct DeviceStatus {
    DeviceSpec spec;
    bool available = false;
    std::string reason; ///< Why not.
    std::vector<Variant> variants;
};

/// Every device name that Vernier knows, whether or not it can be used here.
std::vector<DeviceStatus> list_devices();

/// "auto" is a GPU if one is here and takes the options. Throws an Error for a name that is unknown, or that
/// is unavailable when the options name no GPU to plan for.
const Backend& find_backend(std::string_view name, const DeviceOptions& options = {});

/// What stays in this process of the drivers that were loaded to look for a GPU, whether or not one is used.
Index bytes_left_by_search();

/// Says why, if `name` is "auto" and that passes over a GPU that is here.
void warn_if_not_the_gpu(std::string_view name, const DeviceOptions& options, Monitor& monitor);

} // namespace vernier
