#include "engine/results/case_result.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

namespace vernier {

void CaseResult::record(double actual, double expected, double allowed, const std::string& what) {
    const double share = std::isnan(actual) ? HUGE_VAL : std::abs(actual - expected) / allowed;
    if (share > error) {
        error = share;
        detail = fmt::format("{} is {}, not {} within {:.2g}", what, actual, expected, allowed);
        verdict = error <= 1 ? Verdict::Passed : Verdict::Failed;
    }
}

std::string_view name_of(CaseResult::Verdict verdict) {
    constexpr std::array names{"passed", "failed", "unsupported"};
    return names.at(static_cast<std::size_t>(verdict));
}

} // namespace vernier
