#pragma once

#include "engine/formats/json.h"

#include <map>
#include <span>

namespace vernier {

/// What an objective measures beside its loss, each as a mean over a step or over the validation rows.
using Metrics = std::map<std::string, double, std::less<>>;

/// Those of preferences, under TRL's names.
namespace metric {
inline constexpr std::string_view chosen_reward = "rewards/chosen";
inline constexpr std::string_view rejected_reward = "rewards/rejected";
inline constexpr std::string_view margin = "rewards/margins";
inline constexpr std::string_view accuracy = "rewards/accuracies";
inline constexpr std::string_view chosen_log_prob = "logps/chosen";
inline constexpr std::string_view rejected_log_prob = "logps/rejected";
inline constexpr std::string_view kl = "kl";
inline constexpr std::string_view nll = "nll_loss"; ///< Only an objective that has no reference model measures it.
} // namespace metric

/// What Metrics are the means of.
class MetricSums {
public:
    /// The names must outlive it.
    explicit MetricSums(std::span<const std::string_view> names) : names_(names), sums_(2 * names.size()) {}

    /// Does nothing unless that is among the names.
    void add(std::string_view name, double value);
    /// For adding up over ranks.
    [[nodiscard]] std::span<double> numbers() { return sums_; }
    /// Of those that have had a value, and the margin between two rewards.
    [[nodiscard]] Metrics means() const;

private:
    std::span<const std::string_view> names_;
    std::vector<double> sums_; ///< A total and a count for each.
};

/// Empty if there is no such metric.
std::optional<double> find_metric(const Metrics& metrics, std::string_view name);
/// Of an object, or of nothing.
Metrics read_metrics(const JsonView& object);

/// "accuracy 75%, margin 0.52, rewards 0.1 chosen and -0.42 rejected". Empty if there are no rewards.
std::string describe_rewards(const Metrics& metrics);

/// Whether the chosen answers have grown less likely along with the rejected ones, which a falling loss hides.
bool are_both_answers_falling(const Metrics& metrics);
inline constexpr std::string_view falling_answers_warning =
    "Both answers have grown less likely, the chosen ones too, so the model may be drifting to text that is like "
    "neither. Read some of its answers. If they have suffered, lower --lr, raise --beta, or take --objective orpo.";

} // namespace vernier
