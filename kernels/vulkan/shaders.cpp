#include "kernels/vulkan/shaders.h"

namespace vernier::kernels::vulkan {

std::span<const std::uint32_t> spirv_of(std::string_view name) {
#include "shaders.inc" // The build writes it: for each shader, its words and a test of the name.
    return {};
}

} // namespace vernier::kernels::vulkan
