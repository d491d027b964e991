#include "engine/jobs/planning/fitting.h"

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
    Fitter(const Job& job, const Planner& planner, Index budget)
        : job_(&job), planner_(&planner), budget_(budget), batch_(job.options().batch), unsaved_(attempt({})) {
        room_ = room_beside(unsaved_);
    }

    Fitted run() {
        if (unsaved_.report.fits()) {
            return unsaved_;
        }
        if (std::optional<Fitted> whole = room_ > 0 ? with_passes_of(batch_) : std::nullopt) {
            return *whole;
        }
        const Fitted smallest = attempt(utmost_savings(job_->least_pass_rows()));
        if (smallest.report.fits()) {
            return in_several_passes().value_or(smallest);
        }
        unsaved_.report.smallest_bytes = std::min(smallest.report.needed_bytes(), unsaved_.report.needed_bytes());
        return unsaved_;
    }

private:
    /// What the budget leaves for the activations.
    [[nodiscard]] Index room_beside(const Fitted& fitted) const {
        const Index others = fitted.report.needed_bytes() - Memory::arena_bytes(fitted.plans)[Arena::Activations];
        return std::max<Index>(budget_ - others, 0);
    }

    [[nodiscard]] Fitted attempt(const Savings& savings) const {
        std::vector<PlanPtr> plans = (*planner_)(savings);
        PlanReport report = job_->report(plans);
        report.budget_bytes = budget_;
        return {std::move(plans), std::move(report)};
    }

    /// With the longest chunks of the loss that fit.
    [[nodiscard]] std::optional<Fitted> with_passes_of(Index rows) const {
        Fitted usual = attempt({rows, std::nullopt, room_});
        if (usual.report.fits()) {
            return usual;
        }
        if (usual.report.needed_bytes() - budget_ > largest_workspace(*usual.plans.front())) {
            return std::nullopt; // Not even a loss with no workspace would do.
        }
        const Index tokens = rows * job_->options().seq.value_or(1);
        std::optional<Fitted> best;
        for (Index chunk = least_loss_rows; chunk <= most_loss_rows && chunk < tokens; chunk *= 2) {
            Fitted next = attempt({rows, chunk, room_});
            if (!next.report.fits()) {
                break;
            }
            best = std::move(next);
        }
        return best;
    }

    /// Shorter passes need less recomputing, but each reads every weight again. So they shrink while that pays.
    [[nodiscard]] std::optional<Fitted> in_several_passes() const {
        std::optional<Fitted> best;
        for (Index rows = batch_; rows > job_->least_pass_rows();) {
            rows = fewer_rows(rows);
            std::optional<Fitted> next = with_passes_of(rows);
            if (next && best && seconds(*next) >= seconds(*best)) {
                break;
            }
            if (next) {
                best = std::move(next);
            }
        }
        return best;
    }

    /// A quarter fewer at least, so that a large batch takes few attempts, and then as even as passes can be.
    [[nodiscard]] Index fewer_rows(Index rows) const {
        return ceil_div(batch_, ceil_div(batch_, std::max<Index>(rows * 3 / 4, 1)));
    }

    [[nodiscard]] double seconds(const Fitted& fitted) const {
        const Plan& plan = *fitted.plans.front();
        double pass = 0;
        for (Index step = 0, end = plan.first_optimizer_step(); step < end; ++step) {
            pass += plan.nominal_seconds(step);
        }
        return pass * static_cast<double>(fitted.report.passes());
    }

    const Job* job_;
    const Planner* planner_;
    Index budget_;
    Index batch_;
    Fitted unsaved_;
    Index room_ = 0; ///< For the activations.
};

/// Only what the options do not already have.
std::string what_would_help(const PlanReport& report) {
    const PerArena<ArenaLayout>& arenas = report.plan->arenas;
    const Index state = arenas[Arena::Gradients].bytes + arenas[Arena::Optimizer].bytes;
    const bool is_lean = report.options.policy == "bf16-lean";
    std::string advice = report.options.seq ? "Shorter rows (--seq) shrink only the activations"
                                            : "A smaller --batch shrinks only the activations";
    advice += is_lean ? "" : "; --policy bf16-lean takes about half of what fp32 does";
    if (report.options.lora) {
        advice +=
            is_lean || !report.options.frozen_dtype.empty() ? "" : "; --frozen-dtype bf16 halves the weights alone";
    } else if (state > 0) {
        advice += report.options.optimizer == "sgd" ? "" : "; --optimizer sgd needs no moments";
        advice +=
            report.options.seq
                ? fmt::format("; LoRA (--lora 8) would spare nearly all of the {} of gradients and optimizer state",
                              format_bytes(state))
                : "";
    }
    return advice;
}

} // namespace

Fitted fit(const Job& job, const Planner& planner, Index budget) {
    return Fitter(job, planner, budget).run();
}

Savings utmost_savings(Index pass_rows) {
    return {pass_rows, least_loss_rows, 0};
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
                ceil_div(report.smallest_bytes.value_or(report.needed_bytes()), mebibyte), what_would_help(report));
}

} // namespace vernier
