#pragma once

#include "engine/backends/backend.h"

namespace vernier::vulkan {

extern const Backend backend;

} // namespace vernier::vulkan
