#include "views/frame/guide.h"

#include "engine/core/units.h"
#include "views/words.h"

namespace vernier::views {
namespace {

std::function<void()> going_to(Document& document, const QString& page) {
    return [&document, page] { Q_EMIT document.requests.page(page); };
}

bool is_problem_of_data(const Document& document) {
    const std::optional<Problem>& problem = *document.problem;
    return problem && problem->is_of_data();
}

bool is_problem_of_model(const Document& document) {
    return document.problem->value_or(Problem{}).key == "model";
}

bool is_too_large(const Document& document) {
    return !document.can->is_planning && document.outlook->report.plan && !document.outlook->report.fits();
}

} // namespace

std::vector<Guide::Page> Guide::pages() {
    return {{"model", tr("Model"), true},   {"data", tr("Data"), true},
            {"train", tr("Train"), true},   {"evaluate", tr("Evaluate"), true},
            {"chat", tr("Chat"), true},     {"export", tr("Export"), true},
            {"graph", tr("Graph")},         {"memory", tr("Memory")},
            {"precision", tr("Precision")}, {"numerics", tr("Numerics")},
            {"roofline", tr("Roofline")},   {"compare", tr("Compare")},
            {"parity", tr("Parity")}};
}

std::optional<Guide::Page> Guide::page_named(const QString& name) {
    const QMap<QString, QString> others{{"home", "model"}, {"training", "train"}, {"generate", "chat"}};
    const std::vector<Page> all = pages();
    const auto found = std::ranges::find(all, others.value(name, name), &Page::name);
    return found == all.end() ? std::nullopt : std::optional(*found);
}

void Guide::watch(const Document& document, QObject* page, const std::function<void()>& show) {
    const auto watch_all = [&](const auto&... parts) { (parts.watch(page, show), ...); };
    watch_all(document.page, document.can, document.model, document.outlook, document.problem, document.run,
              document.progress, document.scoring, document.exported, document.data, document.ways);
    QObject::connect(&document.options, &OptionsDocument::changed, page, show);
}

Guide::State Guide::state_of(const Document& document, const QString& page) {
    if (page == "model" && is_problem_of_model(document)) {
        return {tr("Has no tokenizer"), Verdict::Bad};
    }
    if (page == "model") {
        return document.model->empty() ? State{tr("Choose a model")}
                                       : State{Words::short_name(*document.model), Verdict::Good};
    }
    if (page == "data") {
        return data_state(document);
    }
    if (page == "train") {
        return train_state(document);
    }
    if (page == "chat") {
        if (document.can->is_training() || document.model->empty()) {
            return {tr("After training")};
        }
        return {document.run->has_result ? tr("Try the result") : tr("Try it as it is")};
    }
    if (!document.run->has_result) {
        return {tr("After training")};
    }
    if (page == "evaluate") {
        return evaluate_state(document);
    }
    const std::optional<Exported>& exported = *document.exported;
    return exported ? State{Words::short_name(exported->request.to), Verdict::Good} : State{tr("Choose a format")};
}

Guide::State Guide::data_state(const Document& document) {
    const QString& data = document.options.text("data");
    if (data.isEmpty()) {
        return {tr("Choose a file")};
    }
    if (is_problem_of_data(document)) {
        return {tr("Needs mending"), Verdict::Bad};
    }
    return {Words::short_name(data.toStdString()), document.outlook->schedule ? Verdict::Good : Verdict::None};
}

Guide::State Guide::train_state(const Document& document) {
    const RunProgress& progress = *document.progress;
    const Index steps = progress.result.steps;
    if (document.can->is_training()) {
        return {progress.planned_steps ? tr("Step %L1 of %L2").arg(steps).arg(*progress.planned_steps)
                                       : tr("Training")};
    }
    if (progress.diagnosis && document.run->is_of_options) {
        return {tr("Diverged"), Verdict::Bad};
    }
    if (*document.problem && !is_problem_of_data(document) && !is_problem_of_model(document)) {
        return {tr("Needs mending"), Verdict::Bad};
    }
    if (document.run->has_result && !document.is_run_of_open_model()) {
        return {tr("Run of %1").arg(Words::short_name(document.run->options.model))};
    }
    if (document.run->has_result) {
        return progress.is_short()
                   ? State{tr("Stopped at %L1 of %L2").arg(steps).arg(progress.planned_steps.value_or(0)),
                           Verdict::Doubtful}
                   : State{tr("Finished"), Verdict::Good};
    }
    if (is_too_large(document)) {
        return {tr("Does not fit"), Verdict::Bad};
    }
    return {document.outlook->schedule ? tr("Ready to start") : tr("After model and data")};
}

Guide::State Guide::evaluate_state(const Document& document) {
    const std::optional<Scoring>& scoring = *document.scoring;
    if (!scoring) {
        return {tr("Score the run")};
    }
    const auto is_right = [](const Prediction& each) { return each.answer.text == each.expected; };
    return {tr("%L1 of %L2 right")
                .arg(std::ranges::count_if(scoring->predictions, is_right))
                .arg(scoring->predictions.size()),
            Verdict::Good};
}

Guide::Step Guide::next_step(Document& document) {
    const Abilities& can = *document.can;
    if (can.running || can.is_following) {
        const std::function<void()> stop = [&document] { Q_EMIT document.requests.stop(); };
        return {can.is_training() ? tr("Stop and save") : tr("Stop"), can.stop ? stop : nullptr};
    }
    const bool looks_at_result = QStringList{"evaluate", "chat", "export"}.contains(*document.page);
    if (const std::optional<NonFiniteEvent>& found = document.progress->diagnosis;
        found && document.run->is_of_options) {
        if (found->fix && *document.page == "numerics") {
            return {tr("Apply the fix"),
                    [&document, fix = *found->fix] { document.policy.replace(fix, tr("the fix")); }};
        }
        return {tr("See why it diverged"), going_to(document, "numerics")};
    }
    return document.run->has_result && (document.run->is_of_options || looks_at_result) ? step_after_run(document)
                                                                                        : step_before_run(document);
}

Guide::Step Guide::step_before_run(Document& document) {
    if (document.model->empty() || is_problem_of_model(document)) {
        return {tr("Choose a model"), *document.page == "model" ? nullptr : going_to(document, "model")};
    }
    if (document.options.text("data").isEmpty()) {
        return {tr("Choose data…"), [&document] { Q_EMIT document.requests.choose_data(); }};
    }
    if (const std::optional<Problem>& problem = *document.problem) {
        const bool is_of_data = is_problem_of_data(document);
        const QString page = is_of_data ? "data" : "train";
        if (const OptionsDocument::Texts turns = document.data->proposed_turns();
            *document.page == page && !turns.empty()) {
            return {tr("Use these columns"),
                    [&document, turns] { document.options.edit(turns, tr("Use these columns")); }};
        }
        if (*document.page == page && !problem->edits.empty()) {
            return {problem->remedy, [&document, own = *problem] { document.options.edit(own.edits, own.remedy); }};
        }
        return {is_of_data ? tr("Mend the data") : tr("Mend the options"),
                *document.page == page ? nullptr : going_to(document, page)};
    }
    if (is_too_large(document) && document.has_no_way_to_fit() && document.options.is_set("budget")) {
        const QString least =
            QString::number(ceil_div(document.outlook->report.smallest_bytes.value_or(0), mebibyte)) + "MiB";
        return {tr("Allow %1").arg(least), [&document, least] { document.options.edit("budget", least); }};
    }
    if (is_too_large(document)) {
        return {tr("Make it fit"), *document.page == "memory" ? nullptr : going_to(document, "memory")};
    }
    if (*document.page != "train") {
        return {tr("Set up training"), going_to(document, "train")};
    }
    return {tr("Start training"), [&document] { Q_EMIT document.requests.start(); }};
}

Guide::Step Guide::step_after_run(Document& document) {
    const QString& page = *document.page;
    if (page == "export") {
        return {tr("Export"), [&document] { Q_EMIT document.requests.export_as_shown(); }};
    }
    if (page == "chat" || (page == "evaluate" && !document.can->chat)) {
        return {tr("Choose a format"), going_to(document, "export")};
    }
    // Only records have prompts to answer.
    const bool can_score = !*document.scoring && document.outlook->report.lengths && document.progress->validation &&
                           !document.status_of(Activity::Scoring).is_error;
    if (page == "evaluate" && can_score) {
        return {tr("Score the run"), [&document] { Q_EMIT document.requests.score({}); }};
    }
    if (page == "evaluate" || (*document.scoring && document.can->chat)) {
        return {tr("Chat with it"), going_to(document, "chat")};
    }
    if (document.progress->is_short() && document.can->resume) {
        return {tr("Resume"), [&document] {
                    Q_EMIT document.requests.page("train");
                    Q_EMIT document.requests.resume();
                }};
    }
    return {tr("Evaluate the run"), [&document, can_score] {
                Q_EMIT document.requests.page("evaluate");
                if (can_score) {
                    Q_EMIT document.requests.score({});
                }
            }};
}

} // namespace vernier::views
