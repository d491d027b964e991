#pragma once

#include "engine/formats/json.h"
#include "engine/tools/checks/selftest.h"

namespace vernier {

/// The counts, and each row that did not pass.
Json selftest_summary(const SelfTestReport& report);

/// The report as a file: the summary, the device, and every row with its error.
Json selftest_in_full(const SelfTestReport& report);

inline constexpr std::string_view selftest_format = "vernier-selftest";
inline constexpr Index selftest_version = 1;

} // namespace vernier
