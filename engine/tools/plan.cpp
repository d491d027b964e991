#include "engine/tools/plan.h"

#include "engine/formats/policy_file.h"
#include "engine/models/open_model.h"
#include "engine/options/option_subsets.h"
#include "engine/options/option_table.h"
#include "engine/planner/fitting.h"
#include "engine/planner/prediction.h"
#include "engine/tools/calibration/calibrate.h"
#include "engine/tools/generation/inference_plan.h"
#include "engine/train/open_workload.h"
#include "engine/train/prepared_run.h"
#include "engine/train/trusted_device.h"

namespace vernier {
namespace {

/// A workload that is only planned.
class Planning {
public:
    Planning(const RunOptions& options, Purpose purpose, Monitor& monitor,
             const std::optional<RowLengths>& lengths = {})
        : monitor_(&monitor),
          workload_(open_workload(options, monitor, {.trains = purpose == Purpose::Train, .lengths = lengths})),
          purposes_{purpose == Purpose::Generate && network_of(*workload_.model) != nullptr ? Purpose::Predict
                                                                                            : purpose},
          budget_(options.budget && options.target.empty() ? *options.budget : workload_.config.device.memory()) {
        if (options.chunk && purpose != Purpose::Generate) {
            throw bad_input("--chunk applies only with --mode infer");
        }
        if (purpose == Purpose::Train) {
            purposes_.push_back(Purpose::Evaluate);
            if (workload_.config.saving.is_adapter && options.sparsity != "none") {
                monitor.warn("`train` would refuse --sparsity with adapters");
            }
        }
        try {
            for (Model* model : workload_.models()) {
                if (model->files().has_weights_at_hand()) {
                    model->bind_weights();
                }
            }
        } catch (const Error& error) {
            monitor.warn(
                fmt::format("planning from the config alone, because the weights would not load: {}", error.what()));
        }
    }

    [[nodiscard]] const Workload& workload() const { return workload_; }

    [[nodiscard]] PlanReport fitted(bool suggests = true) const {
        const Planner planner(workload_, *monitor_);
        PlanReport report = generates() ? plan_inference(planner, budget_) : fit(planner, purposes_, budget_).report;
        planner.check_policy(*report.plan, *monitor_);
        if (!report.fits() && suggests) {
            const SizeOf of_inference = [&](const Planner& other) {
                return plan_inference(other, budget_).needed_bytes();
            };
            report.suggestions =
                suggest_changes(workload_, budget_, generates() ? of_inference : size_of_plans(purposes_), *monitor_);
        }
        return report;
    }

    void require_fit(const PlanReport& report) const {
        (generates() ? require_inference_fit : vernier::require_fit)(report, workload_.model->config_path());
    }

    /// Whether a batch fits: of the data's own rows, or else of full ones with `row_tokens`. In enough micro-batches
    /// any batch would, so only a longer row may take several. Generating has one saving: to take the prompt in chunks.
    [[nodiscard]] bool fits(Index rows, std::optional<Index> row_tokens, bool saves) const {
        RunOptions options = workload_.config.recorded;
        options.batch = rows;
        Planner planner(workload_, *monitor_);
        const Index tokens = row_tokens.value_or(planner.batch.row_tokens);
        planner.batch = {rows, tokens, options.rows_per_step(), options.rows_per_rank(), options.ranks};
        if (!row_tokens && workload_.data.stats.tokens > 0) {
            planner.batch.ragged = ragged_lengths(workload_.data.stats, rows, tokens, options.pack);
        }
        if (generates()) {
            const PlanReport report = plan_inference(planner, budget_);
            return report.fits() && (saves || options.chunk || report.options.chunk == report.options.seq);
        }
        const Savings savings = saves ? utmost_savings(row_tokens ? 1 : planner.batch.usual_size()) : Savings{};
        const Index needed = planner.compile(purposes_, savings).report.needed_bytes();
        if (needed <= budget_ || !saves || needed > budget_ + budget_ / 16) {
            return needed <= budget_;
        }
        // Packing is greedy, so fewer savings can come out a little smaller than all of them.
        const PlanReport fitted = fit(planner, purposes_, budget_).report;
        return fitted.fits() && (row_tokens || !fitted.has_smaller_micro_batches);
    }

private:
    [[nodiscard]] bool generates() const { return purposes_.front() == Purpose::Generate; }

    Monitor* monitor_;
    Workload workload_;
    std::vector<Purpose> purposes_;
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

PlanReport plan_regardless(const RunOptions& options, Purpose purpose, Monitor& monitor,
                           const std::optional<RowLengths>& lengths) {
    return Planning(options, purpose, monitor, lengths).fitted();
}

PlanReport plan_job(const RunOptions& options, Purpose purpose, Monitor& monitor) {
    const Planning planning(options, purpose, monitor);
    PlanReport report = planning.fitted();
    if (options.budget) {
        planning.require_fit(report);
    }
    return report;
}

Outlook foresee_run(const RunOptions& options, Monitor& monitor) {
    const Planning planning(options, Purpose::Train, monitor);
    const Workload& workload = planning.workload();
    const auto is_remote = [](const Model* model) {
        return !path_exists(model->files().name()) && !model->files().has_weights_at_hand();
    };
    Outlook outlook{.report = planning.fitted(false),
                    .needs_download = std::ranges::any_of(workload.models(), is_remote),
                    .has_random_weights = workload.model->files().is_lone_config()};
    if (network_of(*workload.model) == nullptr) {
        outlook.objectives = workload.objectives->names_for(workload.data.stored_form);
    }
    if (!options.data.empty()) {
        constexpr double with_evaluations = 10.0 / 9;
        Sampler sampler(workload.data, workload.config.sampling);
        const Schedule& schedule = outlook.schedule.emplace(schedule_for(workload.config, sampler));
        QuietMonitor quiet(monitor);
        const std::optional<StepPrediction> step = predict_step(outlook.report, quiet);
        outlook.seconds = (step ? step->seconds : nominal_step_seconds(*outlook.report.plan, outlook.report.load)) *
                          static_cast<double>(schedule.steps) * (schedule.validation_rows > 0 ? with_evaluations : 1);
    }
    return outlook;
}

std::vector<WayToFit> ways_to_fit(const RunOptions& options, Purpose purpose, const Monitor& monitor) {
    const auto seconds_a_token = [](const PlanReport& of) {
        const double tokens = of.lengths ? of.lengths->mean_tokens : static_cast<double>(of.options.seq.value_or(1));
        return nominal_step_seconds(*of.plan, of.load) / tokens;
    };
    QuietMonitor quiet(monitor);
    const PlanReport report = Planning(options, purpose, quiet).fitted();
    std::vector<WayToFit> ways;
    for (Suggestion suggestion : report.suggestions) {
        RunOptions changed = without_data(report.options);
        changed.tuning = "off";
        changed.budget = report.budget_bytes;
        apply_flags(changed, suggestion.changes);
        const PlanReport other =
            Planning(changed, purpose, quiet, suggestion.changes.contains("seq") ? std::nullopt : report.lengths)
                .fitted(false);
        suggestion.needed_bytes =
            std::max(suggestion.needed_bytes, std::min(other.needed_bytes(), report.budget_bytes));
        ways.push_back({suggestion, seconds_a_token(other) / seconds_a_token(report)});
    }
    std::ranges::sort(ways, {}, &WayToFit::relative_time);
    return ways;
}

PlanPtr plan_unfused(const PlanReport& fused, Monitor& monitor) {
    const Workload workload =
        open_workload(without_data(fused.options), monitor, {.trains = true, .lengths = fused.lengths});
    Planner planner(workload, monitor);
    planner.config.fuses = planner.config.may_prepack = false;
    planner.config.tuning = {};
    return planner.compile({Purpose::Train}, {fused.shape.is_ragged() ? fused.shape.tokens : fused.shape.rows})
        .report.plan;
}

Largest find_largest(const RunOptions& options, Purpose purpose, Extent extent, Monitor& monitor) {
    RunOptions sized = options;
    sized.tuning = options.tuning == "auto" ? "off" : options.tuning; // What is kept is for one size.
    QuietMonitor quiet(monitor);                                      // The last plan gives the warnings.
    const Planning search(sized, purpose, quiet);
    const BatchConfig& batch = search.workload().config.batch;
    const bool is_batch = extent == Extent::Batch;
    const auto fits = [&](Index size, bool saves) {
        return is_batch ? search.fits(size, std::nullopt, saves) : search.fits(batch.rows, size, saves);
    };
    const Index least = is_batch && batch.is_divisible ? 1 : 2;
    const Index most = is_batch ? Index{1} << 20 : language_model(*search.workload().model).config().context_length;

    Largest largest;
    largest.without_savings = largest_where(least, most, [&](Index size) { return fits(size, false); });
    largest.with_savings = largest_where(std::max(least, largest.without_savings), most, [&](Index size) {
        return size == largest.without_savings || fits(size, true);
    });
    apply_flags(sized, {{is_batch ? "batch" : "seq", std::to_string(std::max(least, largest.with_savings))}});
    const Planning found(sized, purpose, monitor);
    largest.report = found.fitted();
    found.require_fit(largest.report);
    return largest;
}

std::optional<FasterPolicy> faster_policy(const PlanReport& report, Purpose purpose, Monitor& monitor) {
    const FastestPreset preset = fastest_preset(report.plan->device, report.options.seq.has_value());
    if (report.options.policy != "fp32" || preset.name == "fp32" || purpose == Purpose::Generate || !report.fits()) {
        return std::nullopt;
    }
    RunOptions options = without_data(report.options);
    options.policy = preset.name;
    options.tuning = "off"; // What was tuned is for the other's kernels.
    QuietMonitor quiet(monitor);
    const PlanReport other = Planning(options, purpose, quiet, report.lengths).fitted(false);
    return other.fits() ? std::optional(FasterPolicy{preset, other.needed_bytes(), predict_step(other, quiet)})
                        : std::nullopt;
}

RunOptions with_settled_policy(RunOptions options) {
    if (is_automatic(options.policy)) {
        const DeviceOptions device = device_options_of(options);
        Monitor quiet;
        options.policy = fastest_preset(choose_backend(options.device, device, quiet).make_target(device)->spec()).name;
    }
    return options;
}

std::optional<StepPrediction> predict_step(const PlanReport& report, Monitor& monitor) {
    if (!report.options.target.empty() && report.options.calibration.empty()) {
        if (report.plan->device.gpu && !report.plan->device.gpu->has_mma()) {
            return std::nullopt; // Vulkan has no data sheet.
        }
        return StepPrediction{nominal_step_seconds(*report.plan, report.load), StepPrediction::Source::DataSheet};
    }
    const std::optional<Calibration> calibration = calibration_for(report.options, report.plan->device, monitor);
    const std::optional<double> seconds =
        calibration ? predict_step(*report.plan, report.load, *calibration) : std::nullopt;
    return seconds ? std::optional(StepPrediction{*seconds}) : std::nullopt;
}

} // namespace vernier
