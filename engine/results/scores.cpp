#include "engine/results/scores.h"

#include "engine/core/strings.h"
#include "engine/core/units.h"
#include "engine/data/answers.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace vernier {
namespace {

constexpr std::string_view other_label = "(other)";

/// How often each expected label got each answer.
using Confusion = std::map<std::string, std::map<std::string, Index>>;

struct Scores {
    std::map<std::string, Share> whole; ///< By their keys in JSON.
    std::map<std::string, Share> fields;
    std::map<std::string, Confusion> confusion; ///< As LabelCounts names them.
    Index cut_short = 0;
};

void count_in(Share& share, bool is_right) {
    share.right += is_right ? 1 : 0;
    ++share.total;
}

const Answer& answer_of(const Prediction& prediction, bool of_base) {
    return of_base && prediction.base ? *prediction.base : prediction.answer;
}

bool has_base(const Scoring& scoring) {
    return !scoring.predictions.empty() && scoring.predictions.front().base;
}

/// Empty if the answer lacks the field.
std::optional<std::string> label_in(const std::string& answer, const std::string& field) {
    const std::map<std::string, std::string> fields = fields_of(answer);
    if (field.empty()) {
        return fields.empty() ? std::optional(answer) : std::nullopt;
    }
    return fields.contains(field) ? std::optional(label_of(fields.at(field))) : std::nullopt;
}

std::map<std::string, Confusion> confusion_of(const Scoring& scoring, bool of_base) {
    LabelCounts counts;
    for (const Prediction& each : scoring.predictions) {
        counts.add(each.expected);
    }
    std::map<std::string, Confusion> matrices;
    for (const auto& [field, labels] : counts.labels()) {
        for (const Prediction& each : scoring.predictions) {
            const std::optional<std::string> given = label_in(answer_of(each, of_base).text, field);
            if (const std::optional<std::string> expected = label_in(each.expected, field)) {
                ++matrices[field][*expected][given && labels.contains(*given) ? *given : std::string(other_label)];
            }
        }
    }
    return matrices;
}

Scores scores_of(const Scoring& scoring, bool of_base) {
    Scores scores{.confusion = confusion_of(scoring, of_base)};
    for (const Prediction& each : scoring.predictions) {
        const Answer& answer = answer_of(each, of_base);
        scores.cut_short += answer.was_cut ? 1 : 0;
        count_in(scores.whole[scoring.is_multiple_choice ? "accuracy" : "exact_match"], answer.text == each.expected);
        if (scoring.is_multiple_choice) {
            count_in(scores.whole["accuracy_by_mean"], answer.by_mean == each.expected);
        } else if (is_json_answer(each.expected)) {
            count_in(scores.whole["valid_json"], is_json_answer(answer.text));
            std::map<std::string, std::string> given = fields_of(answer.text);
            for (const auto& [field, value] : fields_of(each.expected)) {
                count_in(scores.fields[field], given[field] == value);
            }
        }
    }
    return scores;
}

/// The fields that it has right, and then whether all of it is.
std::pair<Index, bool> credit_of(const Prediction& prediction, bool of_base) {
    const std::string& text = answer_of(prediction, of_base).text;
    std::map<std::string, std::string> given = fields_of(text);
    return {std::ranges::count_if(fields_of(prediction.expected),
                                  [&](const auto& field) { return given[field.first] == field.second; }),
            text == prediction.expected};
}

Json scores_json(const Scores& scores) {
    Json object{{"fields", Json::object()},
                {"intervals", {{"fields", Json::object()}}},
                {"confusion", scores.confusion},
                {"cut_short", scores.cut_short}};
    for (const char* key : {"exact_match", "valid_json", "accuracy"}) {
        object[key] = nullptr;
    }
    for (const auto& [key, share] : scores.whole) {
        object[key] = share.value();
        object["intervals"][key] = share.interval();
    }
    for (const auto& [field, share] : scores.fields) {
        object["fields"][field] = share.value();
        object["intervals"]["fields"][field] = share.interval();
    }
    return object;
}

report::Table scores_table(const Scores& scores, std::optional<Scores> base) {
    report::Table table{{"Score", "Result", "95% interval", "Base", "Its interval"}};
    const auto add_row = [&](const std::string& name, const Share& own, const Share* before) {
        std::vector<std::string>& row = table.rows.emplace_back(1, name);
        for (const Share* share : {&own, before}) {
            row.push_back(share != nullptr ? fmt::format("{:.1f}%", 100 * share->value()) : "");
            row.push_back(share != nullptr ? fmt::format("{:.0f}% to {:.0f}%", 100 * share->interval().first,
                                                         100 * share->interval().second)
                                           : "");
        }
    };
    const std::map<std::string, std::string> names{{"exact_match", "Exact match"},
                                                   {"valid_json", "Valid JSON"},
                                                   {"accuracy", "Accuracy"},
                                                   {"accuracy_by_mean", "Accuracy, by the mean token"}};
    for (const auto& [key, share] : scores.whole) {
        add_row(names.at(key), share, base ? &base->whole[key] : nullptr);
    }
    for (const auto& [field, share] : scores.fields) {
        add_row(fmt::format("Field '{}'", excerpt(field)), share, base ? &base->fields[field] : nullptr);
    }
    return table;
}

report::Section confusion_section(const std::string& field, const Confusion& confusion) {
    std::vector<std::string> labels;
    std::ranges::transform(confusion, std::back_inserter(labels), &Confusion::value_type::first);
    labels.emplace_back(other_label);
    report::Table table{{"Expected"}};
    std::ranges::transform(labels, std::back_inserter(table.columns), excerpt);
    for (const auto& [expected, answers] : confusion) {
        std::vector<std::string>& row = table.rows.emplace_back(1, excerpt(expected));
        for (const std::string& label : labels) {
            row.push_back(format_count(answers.contains(label) ? answers.at(label) : 0));
        }
    }
    const std::string what = field.empty() ? "the answers" : fmt::format("'{}'", excerpt(field));
    return {"Confusion of " + what,
            {report::Paragraph{fmt::format("Confusion of {}, with a column for what the model said:", what)}, table}};
}

report::Section changes_section(const Scoring& scoring) {
    constexpr std::size_t most_shown = 3;
    const std::vector<const Prediction*> better = changed_rows(scoring, true);
    const std::vector<const Prediction*> worse = changed_rows(scoring, false);
    report::Table table{{"Row", "Change", "From", "Answer"}};
    for (const auto& [rows, change] : {std::pair{&worse, "worse"}, {&better, "better"}}) {
        for (const Prediction* each : std::span(*rows).first(std::min(rows->size(), most_shown))) {
            table.rows.push_back({std::to_string(each->row), change, "the data", excerpt(each->expected)});
            table.rows.push_back({"", "", "the base", excerpt(answer_of(*each, true).text)});
            table.rows.push_back({"", "", "the run", excerpt(each->answer.text)});
        }
    }
    report::Section section{
        "Rows that changed",
        {report::Paragraph{fmt::format("Rows that got better: {}. Rows that got worse: {}.",
                                       format_count(std::ssize(better)), format_count(std::ssize(worse)))}}};
    if (!table.rows.empty()) {
        section.blocks.emplace_back(table);
    }
    return section;
}

} // namespace

std::pair<double, double> Share::interval() const {
    constexpr double z = 1.959963984540054;
    const auto n = static_cast<double>(total);
    const double middle = (value() + z * z / (2 * n)) / (1 + z * z / n);
    const double reach = z * std::sqrt(value() * (1 - value()) / n + z * z / (4 * n * n)) / (1 + z * z / n);
    return {std::max(middle - reach, 0.0), std::min(middle + reach, 1.0)};
}

std::vector<const Prediction*> changed_rows(const Scoring& scoring, bool for_better) {
    std::vector<const Prediction*> rows;
    for (const Prediction& each : scoring.predictions) {
        if (credit_of(each, !for_better) > credit_of(each, for_better)) {
            rows.push_back(&each);
        }
    }
    return rows;
}

Json scoring_summary(const Scoring& scoring) {
    Json summary = scores_json(scores_of(scoring, false));
    summary.update({{"basis", "measured"},
                    {"arithmetic", scoring.emulated ? "emulated" : "native"},
                    {"rows", scoring.predictions.size()},
                    {"seconds", scoring.seconds}});
    if (has_base(scoring)) {
        summary["base"] = scores_json(scores_of(scoring, true));
        for (const auto& [key, is_better] : {std::pair{"better", true}, {"worse", false}}) {
            Json& rows = summary[key] = Json::array();
            std::ranges::for_each(changed_rows(scoring, is_better),
                                  [&](const Prediction* each) { rows.push_back(each->row); });
        }
    }
    if (scoring.divergence) {
        summary.update({{"divergence", *scoring.divergence}, {"divergence_tokens", scoring.divergence_tokens}});
    }
    return summary;
}

std::vector<report::Section> scoring_sections(const Scoring& scoring) {
    const Scores scores = scores_of(scoring, false);
    std::vector<report::Section> sections{{"Scores"}};
    std::vector<report::Block>& blocks = sections.front().blocks;
    const auto say = [&](std::string text) { blocks.emplace_back(report::Paragraph{std::move(text)}); };
    if (!scoring.predictions.empty()) {
        say(fmt::format("{} prompts were answered in {} (measured{}).", format_count(std::ssize(scoring.predictions)),
                        format_duration(scoring.seconds), scoring.emulated ? ", in emulated arithmetic" : ""));
    }
    if (scores.cut_short > 0) {
        say(fmt::format("{} answers had not ended after {} tokens; --max-new allows more.",
                        format_count(scores.cut_short), scoring.max_new));
    }
    if (scoring.divergence) {
        say(fmt::format(
            "On general text, the model diverges from its base by {:.3g} nats a token (KL, over {} tokens).",
            *scoring.divergence, format_count(scoring.divergence_tokens)));
    }
    if (!scoring.predictions.empty()) {
        blocks.emplace_back(
            scores_table(scores, has_base(scoring) ? std::optional(scores_of(scoring, true)) : std::nullopt));
    }
    for (const auto& [field, confusion] : scores.confusion) {
        sections.push_back(confusion_section(field, confusion));
    }
    if (has_base(scoring)) {
        sections.push_back(changes_section(scoring));
    }
    return sections;
}

std::string predictions_text(const Scoring& scoring) {
    std::string lines;
    for (const Prediction& each : scoring.predictions) {
        Json line{{"row", each.row}, {"prompt", each.prompt}, {"expected", each.expected}};
        for (const std::string prefix : {"", "base_"}) {
            if (const Answer& answer = answer_of(each, !prefix.empty()); prefix.empty() || each.base) {
                line[prefix + "answer"] = answer.text;
                if (scoring.is_multiple_choice) {
                    line[prefix + "log_likelihoods"] = answer.log_likelihoods;
                }
            }
        }
        lines += to_text(line) + '\n';
    }
    return lines;
}

} // namespace vernier
