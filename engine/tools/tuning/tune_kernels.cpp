#include "engine/tools/tuning/tune_kernels.h"

#include "engine/core/monitor.h"
#include "engine/core/units.h"
#include "engine/planner/fitting.h"
#include "engine/results/plan_report.h"
#include "engine/tools/calibration/calibrate.h"
#include "engine/tools/profiling/step_timer.h"
#include "engine/train/open_workload.h"

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

/// A form with less of the step than this could not make a difference that a timing would show.
constexpr double least_share = 0.002;
/// A tuning is kept if whole steps are faster by this much. So must a later one be, than the best before it.
constexpr double winning_step_ratio = 0.99;
/// Of the time, for those whole steps. They get more of it if that is needed for a median to mean something.
constexpr double trials_share = 0.4;
constexpr double most_trials_share = 0.7;
constexpr double fair_turns = 3;
constexpr double most_turns = 40;

/// Those that have something to tune, in the order in which they first run.
std::vector<TunedForm> forms_of(const Plan& plan, const Target& target, const Load& load) {
    std::map<std::string, TunedForm> alike;
    double total = 0;
    for (Index step = 0; step < plan.first_optimizer_step(); ++step) {
        const Node& node = plan.graph.nodes()[step];
        const std::string form = form_of(*node.op, plan.graph.signature(node));
        TunedForm& entry = alike.try_emplace(form, TunedForm{.form = form, .step = step}).first->second;
        entry.launches += std::llround(load.micro_batches);
        entry.share += plan.nominal_seconds(step, load);
        total += plan.nominal_seconds(step, load);
    }
    std::vector<TunedForm> forms;
    for (auto& [form, entry] : alike) {
        const Node& node = plan.graph.nodes()[entry.step];
        entry.share /= total;
        entry.name =
            fmt::format("{}:{}, {}", in_any_layer(node.origin.module), node.op->name(), name_of(node.origin.phase));
        if (entry.share >= least_share && !node.op->is_view() &&
            !target.alternatives(*node.op, plan.graph.signature(node)).empty()) {
            forms.push_back(std::move(entry));
        }
    }
    std::ranges::sort(forms, {}, &TunedForm::step);
    return forms;
}

bool has_low_precision_copies(const Plan& plan) {
    return !plan.graph.sources(Role::Master).empty() || !plan.policy.keeps_low_precision_copies;
}

/// A kernel's FLOPs are exact only where it is all products, and the head skips rows.
std::vector<CalibrationRow> rows_of(const Plan& plan, const TunedForm& tuned) {
    const Node& node = plan.graph.nodes()[tuned.step];
    if (!tuned.searched) {
        return {};
    }
    const Cost cost{node.op->flops(tuned.types), node.op->bytes(tuned.types)};
    const std::vector<ProductShape> products = node.op->products(tuned.types.inputs);
    const bool is_exact = products.size() == 1 && products[0].flops() == cost.flops;
    std::vector<CalibrationRow> rows;
    for (const KernelCandidate& candidate : tuned.searched->candidates) {
        if (candidate.timing) {
            rows.push_back({.backend = plan.device.name,
                            .kernel = fmt::format("tune:{}", node.op->name()),
                            .shape = fmt::format("{}; {}", tuned.form, to_string(candidate.settings)),
                            .input = node.arithmetic.input,
                            .native = candidate.is_native || !plan.is_emulated(tuned.step),
                            .working_set = static_cast<Index>(cost.bytes),
                            .timings = candidate.timing->count,
                            .seconds = candidate.timing->fastest,
                            .median_seconds = candidate.timing->median,
                            .flops = {cost.flops, is_exact},
                            .bytes = {cost.bytes, false}});
        }
    }
    return rows;
}

class Tuner {
public:
    Tuner(const RunOptions& options, Monitor& monitor)
        : monitor_(&monitor),
          quiet_(monitor),
          limit_(options.time.value_or(default_kernel_tuning_seconds)),
          workload_(open_workload(options, monitor, {.trains = true})),
          plans_(prepare(workload_, {Purpose::Train, Purpose::Evaluate}, monitor)),
          result_{.report = plans_.report, .tries_providers = options.gemm.empty()} {}

    TuningResult run() {
        const double start = clock_.seconds();
        StepTimer& baseline = baseline_.emplace(workload_, plans_, *monitor_);
        if (const StepEvent first = baseline.warm_up(); first.skipped()) {
            throw unmet("the first step is not finite, so no kernel's output can be checked; see `vernier numerics`");
        }
        start_seconds_ = clock_.seconds() - start;
        baseline_steps_.push_back(baseline.step().seconds);
        result_.forms = forms_of(plan(), *workload_.target, baseline.load());

        plan_time();
        const Tuning kernels{search_forms(baseline.begin_micro_batch())};
        if (!kernels.kernels.empty()) {
            try_whole_steps(kernels);
        }
        if (has_low_precision_copies(plan()) && left() > trial_seconds(1)) {
            try_whole_steps({result_.winner.tuning.kernels, !plan().policy.keeps_low_precision_copies});
        }
        if (!result_.has_gain()) {
            const Timing timing = Timing::of(baseline_steps_);
            result_.winner = {{}, timing, timing, result_.report.needed_bytes()};
        }
        result_.seconds = clock_.seconds();
        return result_;
    }

    [[nodiscard]] const Workload& workload() const { return workload_; }

private:
    [[nodiscard]] const Plan& plan() const { return *plans_.report.plan; }
    [[nodiscard]] double left() const { return limit_ - clock_.seconds(); }
    [[nodiscard]] double trial_seconds(double turns) const { return start_seconds_ + 2 * turns * baseline_steps_[0]; }

    /// The whole steps get their time first, since without them no gain could be trusted.
    void plan_time() {
        const double trials = has_low_precision_copies(plan()) ? 2 : 1;
        const auto turns_in = [&](double share) {
            return (share * left() / trials - start_seconds_) / (2 * baseline_steps_[0]);
        };
        const double wanted = std::max(turns_in(trials_share), std::min(turns_in(most_trials_share), fair_turns));
        turns_ = std::floor(std::clamp(wanted, 1.0, most_turns));
        search_end_ = limit_ - trials * trial_seconds(turns_);
    }

    /// Walks through a micro-batch, so that each kernel is tried on the very values that it gets in a step.
    KernelTuning search_forms(Executable& executable) {
        KernelTuning winners;
        double share_left = 0;
        for (const TunedForm& form : result_.forms) {
            share_left += form.share;
        }
        Meter meter(*monitor_, "tune kernels", Progress::Unit::Cases, std::ssize(result_.forms));
        Index done = 0;
        for (TunedForm& form : result_.forms) {
            // Each search begins with two launches, and the walk itself is most of a step.
            const double seconds =
                (search_end_ - clock_.seconds() - share_left * baseline_steps_[0]) * form.share / share_left;
            share_left -= form.share;
            if (seconds > 2 * form.share * baseline_steps_[0] / static_cast<double>(form.launches)) {
                executable.run_steps(std::exchange(done, form.step), form.step);
                executable.wait();
                form.searched = search(executable, form, seconds);
            }
            if (form.searched && !form.searched->best.empty()) {
                winners[form.form] = form.searched->best;
            }
            meter.advance(1);
        }
        return winners;
    }

    /// None, with a warning, if there is no memory for its copies of the outputs.
    std::optional<SearchedKernel> search(Executable& executable, TunedForm& form, double seconds) {
        try {
            KernelRequest request = executable.request(form.step);
            request.types = form.types = request.types.in_use(executable.counts());
            request.choice = require_kernel(*workload_.target, *request.op, request.types);
            return search_kernel(executable.device(), request, result_.tries_providers, seconds, *monitor_);
        } catch (const Error& error) {
            monitor_->throw_if_stopped();
            monitor_->warn(fmt::format("{} is not tuned: {}", form.name, error.what()));
            return std::nullopt;
        }
    }

    /// None, with a warning, if they do not fit.
    std::optional<PlanSet> plans_with(const Tuning& tuning) {
        Planner planner(workload_, *monitor_);
        planner.config.tuning = tuning;
        PlanSet fitted = fit(planner, {Purpose::Train, Purpose::Evaluate}, result_.report.budget_bytes);
        if (!fitted.report.fits()) {
            monitor_->warn(fmt::format("a tuning was passed over, because it needs {} (predicted)",
                                       format_bytes(fitted.report.needed_bytes())));
            return std::nullopt;
        }
        return fitted;
    }

    void try_whole_steps(const Tuning& tuning) {
        const std::optional<PlanSet> plans = plans_with(tuning);
        if (!plans) {
            return;
        }
        const Index needed = plans->report.needed_bytes();
        const auto turns = static_cast<Index>(turns_);
        if (baseline_ && result_.report.needed_bytes() + needed > result_.report.budget_bytes) {
            for (Index turn = 1; turn < turns; ++turn) {
                baseline_steps_.push_back(baseline_->step().seconds);
            }
            baseline_.reset();
        }
        StepTimer timer(workload_, *plans, quiet_);
        const StepEvent first = timer.warm_up();
        Meter meter(*monitor_, "time whole steps", Progress::Unit::Steps, turns);
        std::vector<double> without;
        std::vector<double> with;
        for (Index turn = 0; turn < turns && !first.skipped(); ++turn) {
            if (baseline_) {
                without.push_back(baseline_steps_.emplace_back(baseline_->step().seconds));
            }
            with.push_back(timer.step().seconds);
            meter.advance(1);
        }
        if (!with.empty()) {
            judge({tuning, Timing::of(baseline_ ? without : baseline_steps_), Timing::of(with), needed});
        }
    }

    /// A later trial has to beat the winner's own time too, or a slow spell of the untuned steps would crown it.
    void judge(const StepTrial& trial) {
        result_.trials.push_back(trial);
        const StepTrial& best = result_.winner;
        if (result_.has_gain()
                ? trial.time_ratio() < winning_step_ratio * best.time_ratio() && trial.tuned.median < best.tuned.median
                : trial.time_ratio() < winning_step_ratio) {
            result_.winner = trial;
        }
    }

    Stopwatch clock_;
    Monitor* monitor_;
    QuietMonitor quiet_;
    double limit_;
    Workload workload_;
    PlanSet plans_;
    TuningResult result_;
    std::optional<StepTimer> baseline_; ///< Until its memory is needed.
    std::vector<double> baseline_steps_;
    double start_seconds_ = 0; ///< To load a plan and warm it up.
    double turns_ = 1;
    double search_end_ = 0;
};

/// No gain takes the place of an earlier answer too, unless the search was cut short.
fs::path keep(const TuningResult& result, const fs::path& kept, const fs::path& out, Monitor& monitor) {
    const Tuning& tuning = result.winner.tuning;
    if (!out.empty()) {
        save_tuning(out, tuning);
    }
    if (!result.has_gain() && result.was_cut_short() && path_exists(kept)) {
        monitor.warn("the search was cut short, so the earlier answer for this job is kept");
        return out;
    }
    try {
        make_folders(kept.parent_path());
        save_tuning(kept, tuning);
        return out.empty() ? kept : out;
    } catch (const Error& failure) {
        monitor.warn(fmt::format("{}; later runs will need --tuning FILE; see XDG_CACHE_HOME", failure.what()));
        return out;
    }
}

} // namespace

bool TuningResult::was_cut_short() const {
    return std::ranges::any_of(forms, [](const TunedForm& form) {
        return !form.searched || std::ranges::count(form.searched->candidates, KernelCandidate::Verdict::OutOfTime,
                                                    &KernelCandidate::verdict) > 0;
    });
}

TuningResult tune_kernels(RunOptions options, Monitor& monitor) {
    refuse_memory_checks(options);
    options.tuning = "off";
    Tuner tuner(options, monitor);
    const DeviceSpec& device = tuner.workload().target->spec();
    const CalibrationLog log(options, device, monitor);
    TuningResult result = tuner.run();
    result.path = keep(result, tuner.workload().config.plan.kept_tuning, options.out, monitor);

    std::vector<CalibrationRow> rows;
    for (const TunedForm& form : result.forms) {
        std::ranges::move(rows_of(*result.report.plan, form), std::back_inserter(rows));
    }
    result.calibration_rows =
        log.append(rows, "tuning: each candidate kernel alone, in turns with the best so far", result.seconds);
    return result;
}

} // namespace vernier
