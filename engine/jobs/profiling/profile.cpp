#include "engine/jobs/profiling/profile.h"

#include "engine/core/meter.h"
#include "engine/jobs/calibration/calibrate.h"
#include "engine/jobs/option_subsets.h"
#include "engine/jobs/planning/prediction.h"
#include "engine/jobs/profiling/profile_ranking.h"
#include "engine/jobs/profiling/step_timer.h"

#include <algorithm>
#include <numeric>

namespace vernier {
namespace {

Calibration calibration_of(const Job& job, Monitor& monitor) {
    if (std::optional<Calibration> kept = calibration_for(job.options(), job.target().spec(), monitor)) {
        return std::move(*kept);
    }
    monitor.warn("this device has no calibration, so a quick one comes first; `vernier calibrate` makes a full one");
    return calibrate_for(job.options(), true, monitor);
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

/// Returns the seconds of each step of the plan, over all passes.
std::vector<double> note_timed_steps(Profile& profile, std::span<const Timeline> timelines) {
    const Plan& plan = *profile.report.plan;
    const std::vector<Index> order = launch_order(plan, profile.passes);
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

std::string ProfileRow::name() const {
    return module.empty() || op.empty() ? module + op : module + ":" + op;
}

std::string ProfileRow::limit_name() const {
    switch (limit) {
    case Limit::Compute:
        return "compute";
    case Limit::Launch:
        return "launch";
    default:
        return level;
    }
}

Calibration calibrate_for(const JobOptions& job, bool quick, Monitor& monitor) {
    JobOptions device = only(job, {OptionGroup::Device});
    device.streams.reset(); // A calibration times one kernel at a time.
    return calibrate(device, {.quick = quick}, monitor).calibration;
}

Profile profile_step(const JobOptions& options, std::optional<Index> repeats, Monitor& monitor) {
    refuse_memory_checks(options);
    Job job(options, monitor);
    const std::vector<PlanPtr> plans = job.prepare({Purpose::Train, Purpose::Evaluate});
    Profile profile{.report = job.report(plans), .calibration = calibration_of(job, monitor)};

    StepTimer timer(job, plans, monitor);
    const StepEvent first = timer.warm_up();
    if (first.skipped()) {
        monitor.warn("the step is not finite and so is skipped, which leaves the optimizer's work out of its time");
    }
    profile.repeats = repeats ? *repeats : usual_repeats(first.seconds);
    profile.passes = timer.passes();
    profile.targets = first.tokens;
    profile.predicted_step_seconds = predict_step(*plans.front(), profile.passes, profile.calibration);

    const Timings timings = take_steps(timer, profile.repeats, monitor);
    note_plain_steps(profile, middle_half(timings.plain));
    rank_ops(profile, note_timed_steps(profile, middle_half(timings.timed)));
    return profile;
}

} // namespace vernier
