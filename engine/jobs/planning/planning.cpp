#include "engine/jobs/planning/planning.h"

#include "engine/jobs/planning/fitting.h"
#include "engine/jobs/planning/inference_plan.h"

namespace vernier {
namespace {

/// A job that is only planned.
class Planning {
public:
    Planning(const JobOptions& options, Purpose purpose, Monitor& monitor)
        : job_(for_purpose(options, purpose), monitor),
          purpose_(purpose == Purpose::Generate && job_.model().network() != nullptr ? Purpose::Predict : purpose),
          budget_(options.budget && options.target.empty() ? *options.budget : job_.budget()) {
        if (options.chunk && purpose != Purpose::Generate) {
            throw bad_input("--chunk applies only with --mode infer");
        }
        if (purpose == Purpose::Train && job_.options().lora && options.sparsity != "none") {
            monitor.warn("`train` would refuse --sparsity with adapters");
        }
        try {
            if (job_.model().files().has_weights_at_hand()) {
                job_.model().bind_weights();
            }
        } catch (const Error& error) {
            monitor.warn(
                fmt::format("planning from the config alone, because the weights would not load: {}", error.what()));
        }
    }

    [[nodiscard]] Job& job() { return job_; }

    [[nodiscard]] PlanReport fitted() {
        const Planner planner = [&](const Savings& savings) { return plans(savings); };
        PlanReport report = generates() ? plan_inference(job_, budget_) : fit(job_, planner, budget_).report;
        job_.check_policy(*report.plan);
        return report;
    }

    void require_fit(const PlanReport& report) {
        (generates() ? require_inference_fit : vernier::require_fit)(report, job_.model().config_path());
    }

    /// Generating has one saving: to take the prompt in chunks.
    [[nodiscard]] bool fits(const std::optional<Savings>& savings) {
        if (generates()) {
            const PlanReport report = plan_inference(job_, budget_);
            return report.fits() && (savings || job_.options().chunk || report.options.chunk == report.options.seq);
        }
        return job_.report(plans(savings.value_or(Savings{}))).needed_bytes() <= budget_;
    }

private:
    static JobOptions for_purpose(JobOptions options, Purpose purpose) {
        options.is_for_training = purpose == Purpose::Train;
        return options;
    }

    [[nodiscard]] bool generates() const { return purpose_ == Purpose::Generate; }

    [[nodiscard]] std::vector<PlanPtr> plans(const Savings& savings) const {
        const bool trains = purpose_ == Purpose::Train;
        return job_.compile_for(trains ? std::vector{purpose_, Purpose::Evaluate} : std::vector{purpose_},
                                job_.policy(), savings);
    }

    Job job_;
    Purpose purpose_;
    Index budget_;
};

/// The largest size in [least, most] that fits, or 0. It doubles first, so it never plans anything far too large.
Index largest_where(Index least, Index most, const std::function<bool(Index)>& fits) {
    Index good = 0;
    Index bad = most + 1;
    for (Index size = least; size > good && size < bad;) {
        (fits(size) ? good : bad) = size;
        size = good == 0 ? 0 : std::min(2 * good, (good + bad) / 2);
    }
    return good;
}

} // namespace

Purpose purpose_of_mode(std::string_view mode) {
    if (mode == "train") {
        return Purpose::Train;
    }
    return mode == "infer" ? Purpose::Generate : Purpose::Evaluate;
}

PlanReport plan_regardless(const JobOptions& options, Purpose purpose, Monitor& monitor) {
    return Planning(options, purpose, monitor).fitted();
}

PlanReport plan_job(const JobOptions& options, Purpose purpose, Monitor& monitor) {
    Planning planning(options, purpose, monitor);
    PlanReport report = planning.fitted();
    if (options.budget) {
        planning.require_fit(report);
    }
    return report;
}

Largest find_largest(const JobOptions& options, Purpose purpose, Extent extent, Monitor& monitor) {
    JobOptions untuned = options;
    untuned.tuning = options.tuning == "auto" ? "off" : options.tuning; // What is kept is for one size.
    Planning planning(untuned, purpose, monitor);
    Job& job = planning.job();
    const bool is_batch = extent == Extent::Batch;
    const auto resize = [&](Index size) {
        monitor.throw_if_stopped();
        job.resize(is_batch ? size : job.options().batch, is_batch ? job.options().seq.value_or(0) : size);
    };
    const Index least = is_batch && job.least_pass_rows() == 1 ? 1 : 2;
    const Index most = is_batch ? Index{1} << 20 : job.model().config().context_length;
    Largest largest;
    largest.without_savings = largest_where(least, most, [&](Index size) {
        resize(size);
        return planning.fits(std::nullopt);
    });
    // In enough passes any batch would fit, so a batch must do with one.
    largest.with_savings = largest_where(std::max(least, largest.without_savings), most, [&](Index size) {
        resize(size);
        return size == largest.without_savings || planning.fits(utmost_savings(is_batch ? size : 1));
    });
    resize(std::max(least, largest.with_savings));
    largest.report = planning.fitted();
    planning.require_fit(largest.report);
    return largest;
}

} // namespace vernier
