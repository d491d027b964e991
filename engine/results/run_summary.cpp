#include "engine/results/run_summary.h"

#include "engine/formats/policy_file.h"

#include <algorithm>
#include <cmath>

namespace vernier {
namespace {

/// About one for every two pixels of a plot.
constexpr Index most_points = 400;

template <class Event>
std::vector<Event> events_of(const RunRecord& run) {
    std::vector<Event> chosen;
    for (const RunEvent& event : run.events) {
        if (const auto* each = std::get_if<Event>(&event)) {
            chosen.push_back(*each);
        }
    }
    return chosen;
}

template <class Quantity>
Variation variation_of(std::span<const StepEvent> steps, Quantity quantity) {
    Variation variation{NAN, 0, NAN};
    double count = 0;
    for (const StepEvent& step : steps) {
        if (const double value = std::invoke(quantity, step); std::isfinite(value)) {
            variation = {std::fmin(variation.least, value), variation.mean + value, std::fmax(variation.most, value)};
            ++count;
        }
    }
    variation.mean /= count;
    return variation;
}

Metrics mean_metrics(std::span<const StepEvent> steps) {
    Metrics means;
    std::map<std::string, double> counts;
    for (const StepEvent& step : steps) {
        for (const auto& [name, value] : step.metrics) {
            means[name] += (value - means[name]) / ++counts[name];
        }
    }
    return means;
}

Stretch stretch_of(std::span<const StepEvent> steps) {
    // A step with no targets has no loss and no gradient.
    const auto with_targets = [](double StepEvent::* member) {
        return [=](const StepEvent& step) { return step.tokens > 0 ? step.*member : NAN; };
    };
    return {
        steps.front().step,
        steps.back().step,
        std::ranges::count_if(steps, &StepEvent::skipped),
        variation_of(steps, with_targets(&StepEvent::loss)),
        variation_of(steps, with_targets(&StepEvent::grad_norm)),
        variation_of(steps, &StepEvent::lr),
        variation_of(steps, &StepEvent::loss_scale),
        variation_of(steps, [](const StepEvent& step) { return static_cast<double>(step.all_tokens) / step.seconds; }),
        mean_metrics(steps)};
}

std::vector<Stretch> stretches_of(std::span<const StepEvent> steps) {
    const Index length = ceil_div(std::ssize(steps), most_points);
    std::vector<Stretch> stretches;
    for (Index first = 0; first < std::ssize(steps); first += length) {
        stretches.push_back(stretch_of(steps.subspan(first, std::min(length, std::ssize(steps) - first))));
    }
    return stretches;
}

std::vector<EvalEvent> thinned(const std::vector<EvalEvent>& all) {
    const Index stride = ceil_div(std::ssize(all), most_points);
    const Index lowest = std::ranges::min_element(all, {}, &EvalEvent::loss) - all.begin();
    std::vector<EvalEvent> kept;
    for (Index i = 0; i < std::ssize(all); ++i) {
        if (i % stride == 0 || i == lowest || i + 1 == std::ssize(all)) {
            kept.push_back(all[i]);
        }
    }
    return kept;
}

} // namespace

RunSummary summarize_run(const fs::path& folder) {
    RunRecord run = read_run(folder);
    run.options.policy = policy_source(load_policy(run.options.policy)); // A summary needs no other file.
    const RunOptions& options = run.options;
    const fs::path place = (absolute_path(folder) / "").parent_path();
    RunSummary summary{.name = place.filename().string(),
                       .options = options,
                       .state = run.diverged()                           ? "diverged"
                                : saved_by(folder) && run.measured_bytes ? "finished"
                                                                         : "unfinished",
                       .result = run.result(),
                       .stretches = stretches_of(events_of<StepEvent>(run)),
                       .validation = thinned(events_of<EvalEvent>(run)),
                       .measured_bytes = run.measured_bytes,
                       .checkpoints = Checkpoints(folder).list(),
                       .folder = place,
                       .planned_steps = options.epochs ? std::nullopt : options.steps};
    if (run.diverged()) {
        summary.diagnosis = std::get<NonFiniteEvent>(run.events.back());
    }
    // A stop saves a model too. A run that does not record it shows it only by falling short of its --steps.
    bool was_stopped = !options.epochs && summary.result.steps < options.steps;
    if (run.measured_bytes) {
        const JsonDocument end = JsonDocument::load(folder / memory_file);
        summary.predicted_bytes = end.root()["predicted_bytes"].integer();
        was_stopped = end.root()["stopped"].boolean_or(was_stopped);
        if (const JsonView planned = end.root()["planned_steps"]) {
            summary.planned_steps = planned.integer();
        }
    }
    if (summary.state == "finished" && was_stopped) {
        summary.state = "unfinished";
    }
    return summary;
}

} // namespace vernier
