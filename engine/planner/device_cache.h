#pragma once

#include "engine/cost/device_spec.h"
#include "engine/formats/digest.h"
#include "engine/formats/user_cache.h"

namespace vernier {

/// A file in the user's cache for what was measured on a device. Several kinds of machine may share a home folder.
/// `subject` is whatever else it depends on.
inline fs::path device_cache_file(std::string_view folder, const DeviceSpec& device, std::string_view subject = {}) {
    const std::string key = fmt::format("{}\n{}\n{}{}", processor_name(), device.description, device.threads, subject);
    return user_cache_folder() / folder /
           fmt::format("{}-{}.json", device.name, Digest().add(key).finish().substr(0, 16));
}

} // namespace vernier
