#pragma once

#include "engine/core/monitor.h"
#include "engine/jobs/conformance.h"
#include "engine/jobs/options.h"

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

    [[nodiscard]] Index count(CaseResult::Verdict verdict) const;
};

/// Runs the conformance cases, in fp32 and in each narrower type, on each variant of the device that this machine has,
/// or on the one that the options name.
SelfTestReport self_test(const JobOptions& options, Monitor& monitor);

} // namespace vernier
