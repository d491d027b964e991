#pragma once

#include "engine/cost/device_spec.h"
#include "engine/formats/json.h"
#include "engine/formats/named.h"

namespace vernier {

/// Of the built-in profiles.
std::vector<std::string_view> gpu_names();

/// These throw an Error that names the file, the place and the cause.
Gpu load_gpu(const Named<Gpu>& source);
Gpu parse_gpu(const std::string& json, const std::string& place = "the target");
Gpu read_gpu(const JsonView& root);

/// One line of JSON, which parse_card() reads.
std::string gpu_text(const Gpu& gpu);

} // namespace vernier
