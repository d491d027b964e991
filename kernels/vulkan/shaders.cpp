#include "kernels/vulkan/shaders.h"

#include <map>

namespace vernier::kernels::vulkan {

std::span<const std::uint32_t> spirv_of(std::string_view name) {
    std::map<std::string_view, std::span<const std::uint32_t>> all;
#include "shaders.inc" // The build writes it: each shader's words, which it adds to `all`.
    return all[name];
}

} // namespace vernier::kernels::vulkan
