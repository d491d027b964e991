#pragma once

#include "engine/formats/json.h"
#include "engine/results/profile.h"

namespace vernier {

inline constexpr std::string_view trace_format = "vernier-trace";
inline constexpr Index trace_version = 1;

/// What `vernier profile --json` prints.
Json profile_summary(const Profile& profile);
/// The median step in Chrome's trace format, with each op inside its modules and its phase.
std::string trace_text(const Profile& profile);

} // namespace vernier
