#pragma once

#include "engine/core/monitor.h"
#include "engine/formats/json.h"
#include "engine/options/options.h"
#include "engine/tools/checks/conformance.h"

namespace vernier {

struct SelfTestRow {
    std::string variant;
    std::string name;
    CaseResult result;
};

struct SelfTestReport {
    std::string device;
    std::vector<std::string> variants;
    std::vector<SelfTestRow> rows;
    DeviceSpec spec; ///< Of the first variant.
    std::vector<std::string> warnings;

    [[nodiscard]] Index count(CaseResult::Verdict verdict) const;
};

/// Runs the conformance cases and a short training, in fp32 and in each narrower type, on each variant of the device
/// that this machine has, or on the one that the options name. If the device itself fails, that is the last row.
SelfTestReport self_test(const RunOptions& options, Monitor& monitor);

/// The counts, and each row that did not pass.
Json selftest_summary(const SelfTestReport& report);

/// The report as a file: the summary, the device, and every row with its error.
Json selftest_in_full(const SelfTestReport& report);

inline constexpr std::string_view selftest_format = "vernier-selftest";
inline constexpr Index selftest_version = 1;

} // namespace vernier
