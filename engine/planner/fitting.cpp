#include "engine/planner/fitting.h"

#include "engine/core/units.h"
#include "engine/runtime/executable.h"

#include <algorithm>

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
    arenas += fmt::format(", {} {}", report.device_bytes > 0 ? "CUDA's own" : "the program",
                          format_bytes(report.needed_bytes() - report.plan->total_bytes()));
    throw unmet("{}: the plan does not fit in {}memory: it needs {} (predicted: {}), and {} {}. With every saving, the "
                "smallest budget that it fits is {}MiB. {}",
                config.string(), report.device_bytes > 0 ? "the card's " : "", format_bytes(report.needed_bytes()),
                arenas, report.budget_bytes == report.options.budget ? "the budget is" : "the available memory is",
                format_bytes(report.budget_bytes),
                ceil_div(report.smallest_bytes.value_or(report.needed_bytes()), mebibyte),
                report.describe_suggestions());
}

} // namespace vernier
