#include "engine/tools/profiling/profile.h"

#include "engine/cost/roofline.h"
#include "engine/graph/purpose.h"
#include "engine/options/option_subsets.h"
#include "engine/planner/prediction.h"
#include "engine/tools/calibration/calibrate.h"
#include "engine/tools/profiling/step_timer.h"
#include "engine/train/open_workload.h"

#include <algorithm>
#include <numeric>

namespace vernier {
namespace {

using Limit = ProfileRow::Limit;

double useful_share(const Node& node) {
    return node.origin.recomputed ? 0 : node.op->useful_share();
}

/// Weights and the like were last touched a step ago, so a cache holds them only if it holds the whole plan.
double working_set(const Plan& plan, Index step) {
    Index lasting = 0;
    Index passing = 0;
    const Node& node = plan.graph.nodes()[step];
    for (const std::vector<ValueId>* side : {&node.inputs, &node.outputs}) {
        for (const ValueId id : *side) {
            (plan.slot(id).arena == Arena::Activations ? passing : lasting) += plan.graph[id].type.bytes();
        }
    }
    return lasting > passing ? static_cast<double>(plan.total_bytes()) : plan.steps[step].cost.bytes;
}

void set_roof(ProfileRow& row, const Roofline& roofline, const Plan& plan, Index step) {
    const auto consider = [&](double seconds, Limit limit, const std::string& level) {
        if (seconds > row.roof_seconds) {
            row.roof_seconds = seconds;
            row.limit = limit;
            row.level = level;
        }
    };
    if (const std::optional<double> peak = roofline.peak_for(plan.multiplied_in(step))) {
        consider(row.cost.flops / *peak, Limit::Compute, "");
    }
    if (const MemoryLevel& level = roofline.level_for(working_set(plan, step)); level.bandwidth) {
        consider(row.cost.bytes / level.bandwidth->value, Limit::Memory, level.name);
    }
    if (roofline.launch) {
        consider(static_cast<double>(row.launches) * roofline.launch->value, Limit::Launch, "");
    }
}

ProfileRow row_of(const Profile& profile, const Roofline& roofline, Index step, double seconds) {
    const Plan& plan = *profile.report.plan;
    const Node& node = plan.graph.nodes()[step];
    const Index launches = node.origin.phase == Phase::Optimizer ? 1 : profile.micro_batches;
    const Cost cost = plan.cost(step, profile.load);
    ProfileRow row{.module = in_any_layer(node.origin.module),
                   .op = std::string(node.op->name()),
                   .phase = node.origin.phase,
                   .recomputed = node.origin.recomputed,
                   .emulated = plan.is_emulated(step),
                   .launches = launches,
                   .cost = {cost.flops * static_cast<double>(launches), cost.bytes * static_cast<double>(launches)},
                   .seconds = seconds};
    set_roof(row, roofline, plan, step);
    row.recoverable_seconds = std::max(0.0, row.seconds - row.roof_seconds);
    return row;
}

ProfileRow sum_of(const std::vector<ProfileRow>& parts) {
    ProfileRow sum{parts[0].module, parts[0].op, parts[0].phase, parts[0].recomputed};
    std::map<std::pair<Limit, std::string>, double> under_roof;
    for (const ProfileRow& part : parts) {
        sum.emulated = sum.emulated || part.emulated;
        sum.launches += part.launches;
        sum.cost.flops += part.cost.flops;
        sum.cost.bytes += part.cost.bytes;
        sum.seconds += part.seconds;
        sum.roof_seconds += part.roof_seconds;
        sum.recoverable_seconds += part.recoverable_seconds;
        under_roof[{part.limit, part.level}] += part.roof_seconds;
    }
    std::tie(sum.limit, sum.level) =
        std::ranges::max_element(under_roof, {}, [](const auto& entry) { return entry.second; })->first;
    return sum;
}

/// Sums the rows that are alike, and puts the most recoverable time first.
std::vector<ProfileRow> ranked(const std::vector<ProfileRow>& rows) {
    std::map<decltype(ProfileRow().identity()), std::vector<ProfileRow>> alike;
    for (const ProfileRow& row : rows) {
        alike[row.identity()].push_back(row);
    }
    std::vector<ProfileRow> sums;
    sums.reserve(alike.size());
    for (const auto& [identity, parts] : alike) {
        sums.push_back(sum_of(parts));
    }
    std::ranges::sort(sums, std::greater(),
                      [](const ProfileRow& row) { return std::pair(row.recoverable_seconds, row.seconds); });
    return sums;
}

/// Sets the seconds of each step of a profile's plan against the roofs of its calibration. That fills in its ops, its
/// modules, its useful FLOPs and its MFU.
void rank_ops(Profile& profile, std::span<const double> seconds) {
    const Roofline roofline = fit_roofline(profile.calibration);
    const Plan& plan = *profile.report.plan;
    const std::vector<Node>& nodes = plan.graph.nodes();
    std::vector<ProfileRow> rows;
    double seconds_at_peak = 0;
    for (Index step = 0; step < std::ssize(nodes); ++step) {
        if (!nodes[step].op->is_view()) {
            const ProfileRow& row = rows.emplace_back(row_of(profile, roofline, step, seconds[step]));
            const double useful = row.cost.flops * useful_share(nodes[step]);
            profile.useful_flops += useful;
            seconds_at_peak += useful / roofline.peak_for(plan.multiplied_in(step)).value_or(1);
        }
    }
    if (roofline.peak_flops()) {
        profile.mfu = seconds_at_peak / profile.step_seconds;
    }
    profile.ops = ranked(rows);
    for (ProfileRow& row : rows) {
        row.op.clear();
        row.phase = Phase::Forward;
        row.recomputed = false;
    }
    profile.modules = ranked(rows);
}

Calibration calibration_of(const Workload& workload, Monitor& monitor) {
    if (std::optional<Calibration> kept = calibration_for(workload.config.recorded, workload.target->spec(), monitor)) {
        return std::move(*kept);
    }
    monitor.warn("this device has no calibration, so a quick one comes first; `vernier calibrate` makes a full one");
    return calibrate_for(workload.config.recorded, true, monitor);
}

Index usual_repeats(double step_seconds) {
    constexpr double seconds_of_each_kind = 2;
    return static_cast<Index>(std::clamp(seconds_of_each_kind / step_seconds, 5.0, 200.0));
}

/// Of sorted timings. Their mean ignores a disturbance as a median does, and unlike medians, means add up.
template <class T>
std::span<const T> middle_half(const std::vector<T>& sorted) {
    const std::size_t dropped = (sorted.size() + 1) / 4;
    return std::span(sorted).subspan(dropped, sorted.size() - 2 * dropped);
}

struct Timings {
    std::vector<double> plain; ///< Both are sorted by the step's time.
    std::vector<Timeline> timed;
};

/// The two kinds of step take turns, so that a machine whose speed drifts affects both alike.
Timings take_steps(StepTimer& timer, Index repeats, Monitor& monitor) {
    Timings timings;
    Meter meter(monitor, "profile", Progress::Unit::Steps, 2 * repeats);
    for (Index repeat = 0; repeat < repeats; ++repeat) {
        timings.timed.push_back(timer.timed_step());
        timings.plain.push_back(timer.step().seconds);
        meter.advance(2);
    }
    std::ranges::sort(timings.plain);
    std::ranges::sort(timings.timed, {}, &Timeline::seconds);
    return timings;
}

void note_plain_steps(Profile& profile, std::span<const double> seconds) {
    profile.step_seconds = std::reduce(seconds.begin(), seconds.end()) / static_cast<double>(seconds.size());
    if (seconds.size() > 1) {
        profile.spread = (seconds.back() - seconds.front()) / profile.step_seconds;
    }
}

/// Returns the seconds of each step of the plan, over all micro-batches.
std::vector<double> note_timed_steps(Profile& profile, std::span<const Timeline> timelines) {
    const Plan& plan = *profile.report.plan;
    const std::vector<Index> order = launch_order(plan, profile.micro_batches);
    const auto count = static_cast<double>(timelines.size());
    std::vector<double> seconds(plan.steps.size());
    for (const Timeline& timeline : timelines) {
        ensure(timeline.kernels.size() == order.size(), "a step launches its plan's kernels, and no others");
        profile.timed_step_seconds += timeline.seconds / count;
        for (std::size_t i = 0; i < order.size(); ++i) {
            seconds[order[i]] += (timeline.kernels[i].end - timeline.kernels[i].start) / count;
        }
    }
    profile.between_seconds = profile.timed_step_seconds - std::reduce(seconds.begin(), seconds.end());

    const Timeline& median = timelines[timelines.size() / 2];
    for (std::size_t i = 0; i < order.size(); ++i) {
        profile.trace.push_back({order[i], median.kernels[i].start, median.kernels[i].end});
    }
    profile.trace_seconds = median.seconds;
    return seconds;
}

} // namespace

Calibration calibrate_for(const RunOptions& settings, bool quick, Monitor& monitor) {
    RunOptions device = only(settings, {OptionGroup::Device});
    device.streams.reset(); // A calibration times one kernel at a time.
    return calibrate(device, {.quick = quick}, monitor).calibration;
}

Profile profile_step(const RunOptions& options, std::optional<Index> repeats, Monitor& monitor) {
    refuse_memory_checks(options);
    const Workload workload = open_workload(options, monitor, {.trains = true});
    const PlanSet plans = prepare(workload, {Purpose::Train, Purpose::Evaluate}, monitor);
    Profile profile{.report = plans.report, .calibration = calibration_of(workload, monitor)};

    StepTimer timer(workload, plans, monitor);
    const StepEvent first = timer.warm_up();
    if (first.skipped()) {
        monitor.warn("the step is not finite and so is skipped, which leaves the optimizer's work out of its time");
    }
    profile.repeats = repeats ? *repeats : usual_repeats(first.seconds);
    profile.micro_batches = timer.micro_batches();
    profile.load = timer.load();
    profile.targets = first.tokens;
    profile.predicted_step_seconds = predict_step(*plans.report.plan, profile.load, profile.calibration);

    const Timings timings = take_steps(timer, profile.repeats, monitor);
    note_plain_steps(profile, middle_half(timings.plain));
    rank_ops(profile, note_timed_steps(profile, middle_half(timings.timed)));
    return profile;
}

} // namespace vernier
