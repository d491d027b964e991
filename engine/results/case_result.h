#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace vernier {

struct CaseResult {
    enum class Verdict : std::uint8_t { Passed, Failed, Unsupported };

    Verdict verdict = Verdict::Passed;
    std::string detail;
    double error = 0;             ///< The largest, as a share of the tolerance.
    std::vector<std::string> ops; ///< Those in the plan that the device ran.

    /// Keeps the worst comparison, and gives the verdict by it. NaN is worse than any.
    void record(double actual, double expected, double allowed, const std::string& what);
};

std::string_view name_of(CaseResult::Verdict verdict);

} // namespace vernier
