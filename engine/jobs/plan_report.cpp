#include "engine/jobs/plan_report.h"

#include <fmt/core.h>

namespace vernier {

std::string PlanReport::describe_policy() const {
    return fmt::format("{}{}",
                       options.policy.starts_with('{') ? "a policy of your own" : "the policy " + options.policy,
                       plan->is_emulated() ? " (its arithmetic is emulated)" : "");
}

} // namespace vernier
