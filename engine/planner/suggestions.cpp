#include "engine/planner/suggestions.h"

#include "engine/options/option_subsets.h"
#include "engine/options/option_table.h"
#include "engine/planner/fitting.h"
#include "engine/planner/resolve.h"

#include <bit>

namespace vernier {
namespace {

using Flags = std::map<std::string, std::string>;

/// Those that the options do not have already. The last saves the most.
std::vector<Flags> changes_for(const Workload& workload) {
    const RunOptions& options = workload.config.recorded;
    const bool can_adapt = workload.request.trains && options.seq && !options.lora && options.sparsity == "none";
    std::vector<Flags> changes;
    if (workload.request.trains && !options.lora && options.optimizer != "sgd") {
        changes.push_back({{"optimizer", "sgd"}});
    }
    if (options.frozen_dtype.empty() && workload.request.trains && (options.lora || !options.freeze.empty())) {
        changes.push_back({{"frozen_dtype", "bf16"}});
    }
    if (options.policy != "bf16-lean") {
        changes.push_back({{"policy", "bf16-lean"}});
    }
    if (can_adapt) {
        changes.push_back({{"lora", "8"}});
        changes.push_back({{"lora", "8"}, {"frozen_dtype", "bf16"}});
        changes.push_back({{"lora", "8"}, {"policy", "bf16-lean"}});
    }
    return changes;
}

class Adviser {
public:
    Adviser(const Workload& workload, Index budget, const SizeOf& size_of, const Monitor& monitor)
        : workload_(&workload), budget_(budget), size_of_(&size_of), quiet_(monitor) {}

    /// Returns whether it fits.
    bool consider(const Flags& flags) {
        const std::optional<Index> bytes = size_with(flags);
        if (!bytes || *bytes > budget_) {
            return false;
        }
        Suggestion& suggestion = suggestions_.emplace_back(Suggestion{.needed_bytes = *bytes});
        for (const auto& [key, value] : flags) {
            suggestion.flags +=
                fmt::format("{}{} {}", suggestion.flags.empty() ? "" : " ", option_spec(key).flag(), value);
        }
        return true;
    }

    /// The longest sequence that fits, by halves.
    void consider_shorter(Flags flags) {
        constexpr Index shortest = 32;
        const BatchConfig& batch = workload_->config.batch;
        const Index longest = batch.ragged ? batch.ragged->longest : batch.row_tokens;
        flags["seq"] = std::to_string(shortest);
        if (longest <= shortest || size_with(flags).value_or(budget_ + 1) > budget_) {
            return;
        }
        for (auto tokens = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(longest - 1)));
             tokens >= shortest; tokens /= 2) {
            flags["seq"] = std::to_string(tokens);
            if (consider(flags)) {
                return;
            }
        }
    }

    [[nodiscard]] const std::vector<Suggestion>& suggestions() const { return suggestions_; }

private:
    /// Empty if the model or the device refuses the change.
    std::optional<Index> size_with(const Flags& flags) {
        RunOptions options = without_data(workload_->config.recorded);
        options.tuning = "off";
        WorkloadRequest request = workload_->request;
        request.lengths = flags.contains("seq") ? std::nullopt : workload_->config.batch.ragged;
        try {
            apply_flags(options, flags);
            Workload changed = resolve_workload(options, *workload_->config.device.backend, workload_->make_objective,
                                                request, quiet_);
            changed.data.sizes = workload_->data.sizes;
            return (*size_of_)(Planner(changed, quiet_));
        } catch (const Error& /*refused*/) {
            quiet_.throw_if_stopped();
            return std::nullopt;
        }
    }

    const Workload* workload_;
    Index budget_;
    const SizeOf* size_of_;
    QuietMonitor quiet_;
    std::vector<Suggestion> suggestions_;
};

} // namespace

SizeOf size_of_plans(std::vector<Purpose> purposes, Index budget) {
    return [purposes = std::move(purposes), budget](const Planner& planner) {
        const PlanReport plain = planner.compile(purposes).report;
        // Savings shrink only the activations.
        const Index rest = plain.needed_bytes() - plain.plan->arenas[Arena::Activations].bytes;
        return plain.needed_bytes() <= budget || rest > budget
                   ? plain.needed_bytes()
                   : planner.compile(purposes, utmost_savings(planner.batch.least_size())).report.needed_bytes();
    };
}

std::vector<Suggestion> suggest_changes(const Workload& workload, Index budget, const SizeOf& size_of,
                                        const Monitor& monitor) {
    Adviser adviser(workload, budget, size_of, monitor);
    const std::vector<Flags> changes = changes_for(workload);
    for (const Flags& flags : changes) {
        adviser.consider(flags);
    }
    adviser.consider_shorter({});
    if (adviser.suggestions().empty() && !changes.empty()) {
        adviser.consider_shorter(changes.back());
    }
    return adviser.suggestions();
}

} // namespace vernier
