#include "engine/tools/profiling/profile.h"

#include "engine/core/meter.h"
#include "engine/options/option_subsets.h"
#include "engine/planner/prediction.h"
#include "engine/tools/calibration/calibrate.h"
#include "engine/tools/profiling/profile_ranking.h"
#include "engine/tools/profiling/step_timer.h"
#include "engine/train/open_workload.h"

#include <algorithm>
#include <numeric>

namespace vernier {
namespace {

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
    const Workload workload = open_workload(options, monitor);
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
