#pragma once

#include "engine/backends/backend.h"

namespace vernier {

struct DeviceStatus {
    DeviceSpec spec;
    bool available = false;
    std::string reason; ///< Why not.
    std::vector<Variant> variants;
};

/// Every device name that Vernier knows, whether or not it can be used here.
std::vector<DeviceStatus> list_devices();

/// "auto" is the fastest that is available. Throws an Error for a name that is unknown or unavailable.
const Backend& find_backend(std::string_view name);

} // namespace vernier
