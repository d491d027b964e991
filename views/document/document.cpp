#include "views/document/document.h"

#include "views/qt_string.h"

namespace vernier::views {

OptionsDocument::Texts DataView::proposed_turns() const {
    const std::vector<std::string>& columns = preview.layout.columns;
    if (columns.size() < 2 || !Problem::asks_for_columns(preview.problem)) {
        return {};
    }
    return {{"user", '{' + qt(columns.front()) + '}'}, {"assistant", '{' + qt(columns.back()) + '}'}};
}

void RunProgress::add(const RunEvent& event) {
    result.add(event);
    diagnosis.reset();
    if (const auto* stepped = std::get_if<StepEvent>(&event)) {
        step = *stepped;
    } else if (const auto* evaluated = std::get_if<EvalEvent>(&event)) {
        validation = *evaluated;
    } else {
        diagnosis = std::get<NonFiniteEvent>(event);
    }
}

std::optional<double> RunProgress::seconds_left() const {
    return planned_steps
               ? Progress{.done = result.steps, .total = *planned_steps, .seconds = result.seconds}.seconds_left()
               : std::nullopt;
}

void Measurements::set_calibration(std::optional<Calibration> next) {
    calibration = std::move(next);
    if (profile && profile->calibration != calibration) {
        before = std::exchange(profile, {});
    }
}

void Measurements::add(const Profile& next) {
    if (profile) {
        before = profile;
    }
    profile = next;
    calibration = next.calibration;
}

void Document::clear_model() {
    earlier_plan.reset();
    model.set({});
    outlook.set({});
    problem.set({});
    focus.set_plan(nullptr);
    unfused.set({});
    sizing.set({});
    ways.set({});
    rates.set({});
    search.set({});
    parity.set({});
    measurements.set({measurements->calibration});
    findings.set({});
    readings.edit([](Readings& own) { own.set_profile(nullptr); });
    for (const Activity activity :
         {Activity::Searching, Activity::Comparing, Activity::Measuring, Activity::Fetching}) {
        set_status(activity, {});
    }
}

void Document::clear_run() {
    progress.set({});
    checkpoints.set({});
    numerics.set({});
    scoring.set({});
    exported.set({});
    for (const Activity activity : {Activity::Training, Activity::Scoring, Activity::Exporting}) {
        set_status(activity, {});
    }
    Q_EMIT log_cleared();
}

void Document::add_events(const std::vector<RunEvent>& events) {
    progress.edit(
        [&](RunProgress& own) { std::ranges::for_each(events, [&](const RunEvent& each) { own.add(each); }); });
    Q_EMIT logged(events);
}

void Document::set_status(Activity activity, const QString& text, bool is_error) {
    statuses.edit([&](auto& all) { all[activity] = {text, is_error}; });
}

bool Document::is_run_of_open_model() const {
    return !outlook->report.plan || outlook->report.options.model == run->options.model;
}

Status Document::status_of(Activity activity) const {
    return statuses->contains(activity) ? statuses->at(activity) : Status{};
}

} // namespace vernier::views
