#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace vernier::kernels::vulkan {

/// What the build made of NAME.comp in this folder. Empty if its glslc was too old for that shader.
std::span<const std::uint32_t> spirv_of(std::string_view name);

} // namespace vernier::kernels::vulkan
