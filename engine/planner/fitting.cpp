#include "engine/planner/fitting.h"

#include "engine/core/units.h"
#include "engine/models/language_model.h"
#include "engine/options/option_subsets.h"
#include "engine/options/option_table.h"
#include "engine/planner/resolve.h"
#include "engine/runtime/executable.h"

#include <algorithm>
#include <bit>

namespace vernier {
namespace {

/// Each chunk streams the head's whole weight. Below this, that takes far longer than multiplying by it.
constexpr Index least_loss_rows = 32;
constexpr Index most_loss_rows = 1024;

Index largest_workspace(const Plan& plan) {
    const auto bytes = [](const Step& step) { return step.kernel.workspace_bytes; };
    return bytes(std::ranges::max(plan.steps, {}, bytes));
}

class Fitter {
public:
    Fitter(const Planner& planner, const std::vector<Purpose>& purposes, Index budget)
        : planner_(&planner), purposes_(&purposes), batch_(&planner.batch), budget_(budget), unsaved_(attempt({})) {
        room_ = room_beside(unsaved_);
    }

    PlanSet run() {
        if (unsaved_.report.fits()) {
            return unsaved_;
        }
        if (std::optional<PlanSet> whole = room_ > 0 ? with_micro_batches_of(batch_->usual_size()) : std::nullopt) {
            return *whole;
        }
        const PlanSet smallest = attempt(utmost_savings(batch_->least_size()));
        if (smallest.report.fits()) {
            return in_smaller_micro_batches().value_or(smallest);
        }
        unsaved_.report.smallest_bytes = std::min(smallest.report.needed_bytes(), unsaved_.report.needed_bytes());
        return unsaved_;
    }

private:
    /// What the budget leaves for the activations.
    [[nodiscard]] Index room_beside(const PlanSet& fitted) const {
        const Index others = fitted.report.needed_bytes() - Memory::arena_bytes(fitted.plans)[Arena::Activations];
        return std::max<Index>(budget_ - others, 0);
    }

    [[nodiscard]] PlanSet attempt(const Savings& savings) const {
        PlanSet set = planner_->compile(*purposes_, savings);
        set.report.budget_bytes = budget_;
        return set;
    }

    /// With the longest chunks of the loss that fit.
    [[nodiscard]] std::optional<PlanSet> with_micro_batches_of(Index size) const {
        PlanSet usual = attempt({size, std::nullopt, room_});
        if (usual.report.fits()) {
            return usual;
        }
        if (usual.report.needed_bytes() - budget_ > largest_workspace(*usual.plans.front())) {
            return std::nullopt; // Not even a loss with no workspace would do.
        }
        const Index tokens = batch_->ragged ? size : size * std::max<Index>(batch_->row_tokens, 1);
        std::optional<PlanSet> best;
        for (Index chunk = least_loss_rows; chunk <= most_loss_rows && chunk < tokens; chunk *= 2) {
            PlanSet next = attempt({size, chunk, room_});
            if (!next.report.fits()) {
                break;
            }
            best = std::move(next);
        }
        return best;
    }

    /// Smaller micro-batches need less recomputing, but each reads every weight again. So they shrink while that pays.
    [[nodiscard]] std::optional<PlanSet> in_smaller_micro_batches() const {
        std::optional<PlanSet> best;
        for (Index size = batch_->usual_size(); size > batch_->least_size();) {
            size = batch_->smaller_size(size);
            std::optional<PlanSet> next = with_micro_batches_of(size);
            if (next && best && seconds(*next) >= seconds(*best)) {
                break;
            }
            if (next) {
                best = std::move(next);
            }
        }
        return best;
    }

    [[nodiscard]] static double seconds(const PlanSet& fitted) {
        const Plan& plan = *fitted.plans.front();
        double each = 0;
        for (Index step = 0, end = plan.first_optimizer_step(); step < end; ++step) {
            each += plan.nominal_seconds(step, fitted.report.load);
        }
        return each * fitted.report.load.micro_batches;
    }

    const Planner* planner_;
    const std::vector<Purpose>* purposes_;
    const BatchConfig* batch_;
    Index budget_;
    PlanSet unsaved_;
    Index room_ = 0; ///< For the activations.
};

using Flags = std::map<std::string, std::string>;

/// Those that the options do not have already. The last mostly saves the most.
std::vector<Flags> changes_for(const Workload& workload) {
    const RunOptions& options = workload.config.recorded;
    const bool can_adapt = workload.request.trains && options.seq && !options.lora && options.sparsity == "none";
    std::vector<Flags> changes;
    if (workload.request.trains && !options.lora && options.optimizer != "sgd") {
        changes.push_back({{"optimizer", "sgd"}});
    }
    if (options.policy != "bf16-lean") {
        changes.push_back({{"policy", "bf16-lean"}});
    }
    if (can_adapt) {
        changes.push_back({{"lora", "8"}});
        changes.push_back({{"lora", "8"}, {"policy", "bf16-lean"}});
    }
    const bool has_frozen =
        !workload.request.trains || options.lora || !options.freeze.empty() || workload.models().size() > 1;
    for (const DType dtype : {DType::BF16, DType::Q8_0, DType::Q4_K}) {
        const bool may_fit =
            !is_block(dtype) || (options.seq && language_model(*workload.model).config().hidden_size % 32 == 0);

        if ((has_frozen || can_adapt) && may_fit &&
            bits_of(dtype) < bits_of(workload.config.plan.freezing.dtype.value_or(DType::F32))) {
            changes.push_back({{"frozen_dtype", std::string(name_of(dtype))}});
            changes.back().merge(has_frozen ? Flags{} : Flags{{"lora", "8"}});
        }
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
        Suggestion& suggestion = suggestions_.emplace_back(Suggestion{.needed_bytes = *bytes, .changes = flags});
        for (const auto& [key, value] : flags) {
            suggestion.flags +=
                fmt::format("{}{} {}", suggestion.flags.empty() ? "" : " ", option_spec(key).flag(), value);
        }
        return true;
    }

    /// The longest sequence that fits, by halves.
    void consider_shorter(Flags flags) {
        const BatchConfig& batch = workload_->config.batch;
        // A record that is too long may be left out, so at least half of them stay whole.
        const RowStats& data = workload_->data.stats;
        const Index shortest = std::max<Index>(data.overflow == Overflow::WholeReplies ? data.length_at(0.5) : 0, 32);
        const Index longest = batch.ragged ? batch.ragged->longest : batch.row_tokens;
        flags["seq"] = std::to_string(shortest);
        if (longest <= shortest || size_with(flags).value_or(budget_ + 1) > budget_) {
            return;
        }
        for (auto tokens = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(longest - 1)));; tokens /= 2) {
            flags["seq"] = std::to_string(std::max(tokens, shortest));
            if (consider(flags) || tokens <= shortest) {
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
            Workload changed =
                resolve_workload(options, *workload_->config.device.backend, *workload_->objectives, request, quiet_);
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

PlanSet fit(const Planner& planner, const std::vector<Purpose>& purposes, Index budget) {
    return Fitter(planner, purposes, budget).run();
}

Savings utmost_savings(Index micro_batch) {
    return {micro_batch, least_loss_rows, 0};
}

void require_fit(const PlanReport& report, const fs::path& config) {
    if (report.fits()) {
        return;
    }
    std::string arenas;
    for (const Arena arena : all_arenas) {
        if (const Index bytes = report.plan->arenas[arena].bytes; bytes > 0) {
            arenas += fmt::format("{}{} {}", arenas.empty() ? "" : ", ", name_of(arena), format_bytes(bytes));
        }
    }
    arenas += fmt::format(", {} {}", report.device_bytes > 0 ? "the driver's own" : "the program",
                          format_bytes(report.needed_bytes() - report.plan->total_bytes()));
    throw unmet("{}: the plan does not fit in {}memory: it needs {} (predicted: {}), and {} {}. With every saving, the "
                "smallest budget that it fits is {}MiB. {}",
                config.string(), report.device_bytes > 0 ? "the GPU's " : "", format_bytes(report.needed_bytes()),
                arenas, report.budget_bytes == report.options.budget ? "the budget is" : "the available memory is",
                format_bytes(report.budget_bytes),
                ceil_div(report.smallest_bytes.value_or(report.needed_bytes()), mebibyte),
                report.describe_suggestions());
}

SizeOf size_of_plans(std::vector<Purpose> purposes) {
    return [purposes = std::move(purposes)](const Planner& planner) {
        return planner.compile(purposes, utmost_savings(planner.batch.least_size())).report.needed_bytes();
    };
}

std::vector<Suggestion> suggest_changes(const Workload& workload, Index budget, const SizeOf& size_of,
                                        const Monitor& monitor) {
    if (workload.model->parameter_count() / 2 > budget) {
        return {}; // No type has fewer than four bits, and each trial is a whole plan.
    }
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
