#pragma once

#include "engine/formats/json.h"
#include "engine/formats/named.h"
#include "engine/precision/policy.h"

namespace vernier {

inline constexpr std::string_view policy_format = "vernier-policy";

/// The name of the fastest preset, which only a device can settle.
inline constexpr std::string_view automatic_policy = "auto";
bool is_automatic(const Named<Policy>& source);
/// Whether none is named, which leaves it to the device. It loads as a CPU's.
bool is_default(const Named<Policy>& source);
/// fp32 would leave a GPU's tensor cores idle.
constexpr const char* default_preset(bool has_bf16_tensor_cores) {
    return has_bf16_tensor_cores ? "bf16-mixed" : "fp32";
}

std::vector<std::string_view> preset_names();
/// The name of the preset that is this policy, if there is one.
std::optional<std::string_view> preset_name_of(const Policy& policy);

/// These throw an Error that names the rule and key at fault.
Policy load_policy(const Named<Policy>& source);
Policy parse_policy(const std::string& json, const std::string& place = "the policy");
Policy read_policy(const JsonView& root);

/// A policy file: one line for each default, rule and pin, in a fixed order, so that two of them diff well.
std::string policy_text(const Policy& policy);
/// With no file to lose: a preset's name, or else the policy itself.
Named<Policy> policy_source(const Policy& policy);

/// Throws an Error if something other than a policy is at `path`. It might be a model's config, or its weights.
void require_policy_or_nothing(const fs::path& path);
/// Replaces a policy, and no other file.
void save_policy(const fs::path& path, const Policy& policy);

} // namespace vernier
