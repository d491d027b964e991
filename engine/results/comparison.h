#pragma once

#include "engine/formats/json.h"
#include "engine/formats/report/document.h"
#include "engine/results/run_summary.h"

#include <array>

namespace vernier {

/// An option, or a part of the policy, that some runs do not all have alike.
struct Difference {
    std::string key;                 ///< "lr", or "policy.defaults.parameters".
    std::vector<std::string> values; ///< One for each run, and empty where it has none.
};

/// In the order of the options. Where the runs were written is no difference.
std::vector<Difference> differences_of(const std::vector<RunSummary>& runs);

/// The same for each metric that any has, of its saved weights.
std::vector<Difference> metrics_of(const std::vector<RunSummary>& runs);

/// Those that have one name get their parent folder's before it.
std::vector<RunSummary> told_apart(std::vector<RunSummary> runs);

/// Its state, steps, last loss, validation loss, tokens a second, and measured and predicted peak. Some may be empty.
using RunResults = std::array<std::string, 7>;
constexpr std::size_t speed_result = 4;
RunResults results_of(const RunSummary& run);

/// A column for each run: what it measured, and then the differences.
report::Section comparison_section(const std::vector<RunSummary>& runs);
Json comparison_summary(const std::vector<RunSummary>& runs);

} // namespace vernier
