#include "engine/results/metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace vernier {

void MetricSums::add(std::string_view name, double value) {
    if (const auto found = std::ranges::find(names_, name); found != names_.end()) {
        sums_[2 * (found - names_.begin())] += value;
        ++sums_[2 * (found - names_.begin()) + 1];
    }
}

Metrics MetricSums::means() const {
    Metrics all;
    for (std::size_t i = 0; i < names_.size(); ++i) {
        if (const double mean = sums_[2 * i] / sums_[2 * i + 1]; std::isfinite(mean)) {
            all.emplace(names_[i], mean);
        }
    }
    const std::optional<double> chosen = find_metric(all, metric::chosen_reward);
    if (const std::optional<double> rejected = find_metric(all, metric::rejected_reward); chosen && rejected) {
        all.emplace(metric::margin, *chosen - *rejected);
    }
    return all;
}

std::optional<double> find_metric(const Metrics& metrics, std::string_view name) {
    const auto found = metrics.find(name);
    return found != metrics.end() ? std::optional(found->second) : std::nullopt;
}

Metrics read_metrics(const JsonView& object) {
    Metrics all;
    if (object) {
        for (const auto& [name, value] : object.members()) {
            all.emplace(name, value.number());
        }
    }
    return all;
}

std::string describe_rewards(const Metrics& metrics) {
    if (!metrics.contains(metric::margin)) {
        return "";
    }
    const auto value = [&](std::string_view name) { return find_metric(metrics, name).value_or(NAN); };
    return fmt::format("accuracy {:.0f}%, margin {:.3g}, rewards {:.3g} chosen and {:.3g} rejected",
                       100 * value(metric::accuracy), value(metric::margin), value(metric::chosen_reward),
                       value(metric::rejected_reward));
}

bool are_both_answers_falling(const Metrics& metrics) {
    constexpr double clearly_lower = -0.1; // At the usual beta, that is e times less likely.
    return !metrics.contains(metric::nll) && find_metric(metrics, metric::chosen_reward).value_or(0) < clearly_lower &&
           find_metric(metrics, metric::rejected_reward).value_or(0) < clearly_lower;
}

} // namespace vernier
