#include "views/document/problem.h"

#include "engine/options/option_table.h"
#include "views/engine_words.h"
#include "views/qt_string.h"
#include "views/widgets.h"

#include <QRegularExpression>

namespace vernier::views {
namespace {

/// The field whose flag or whose path the message begins with.
std::string subject_of(const std::string& message, const OptionsDocument& options) {
    for (const auto& [key, text] : options.texts()) {
        const bool is_path = OptionsDocument::names_file(key) || OptionsDocument::names_folder(key);
        if (message.starts_with(option_spec(key).flag() + ':') ||
            (is_path && !text.isEmpty() && message.starts_with(typed_path(text) + ':'))) {
            return key;
        }
    }
    return {};
}

/// "0.001" for "0,001". Empty for all else, also for "1,000", which may be a thousand.
QString with_decimal_point(QString typed) {
    static const QRegularExpression decimal(R"(^(0,\d+|\d+,(?!\d{3}$)\d+)(e-?\d+)?$)");
    return decimal.match(typed).hasMatch() ? typed.replace(',', '.') : QString();
}

} // namespace

bool Problem::asks_for_columns(const std::string& message) {
    return message.find(", but a record needs text,") != std::string::npos;
}

Problem Problem::from(const std::string& message, const OptionsDocument& options, bool blames_data) {
    if (asks_for_columns(message)) {
        return {tr("Say which column is the question, and which the answer."), "data", tr("Show the data")};
    }
    if (blames_data && message.find("tokenizer.json") != std::string::npos) {
        return {in_windows_words(message), "model"};
    }
    std::vector<std::string> named = keys_named_in(qt(message));
    std::erase_if(named, [&](const std::string& key) { return !options.texts().contains(key); });
    const auto is_set = [&](const std::string& key) { return options.is_set(key); };
    const auto is_off = [&](const std::string& key) {
        // Another reading of the quotes may as well break more rows as mend this one.
        return option_spec(key).is_switch() && !is_set(key) && key != "no_quotes";
    };

    Problem problem{in_windows_words(message), subject_of(message, options)};
    if (const auto culprit = std::ranges::find_if(named, is_set); problem.key.empty() && culprit != named.end()) {
        problem.key = *culprit;
    } else if (problem.key.empty() && blames_data) {
        problem.key = "data";
    } else if (problem.key.empty() && !named.empty()) {
        problem.key = named.front();
    }
    if (const auto off = std::ranges::find_if(named, is_off); off != named.end()) {
        problem.remedy = tr("Turn on “%1”").arg(OptionsDocument::label_of(*off));
        problem.edits = {{*off, "true"}};
    } else if (problem.is_of_data()) {
        problem.remedy = tr("Show the data");
    } else if (const QString number = is_set(problem.key) ? with_decimal_point(options.text(problem.key)) : "";
               !number.isEmpty()) {
        problem.remedy = tr("Use %1").arg(number);
        problem.edits = {{problem.key, number}};
    } else if (is_set(problem.key)) {
        problem.remedy = tr("Use the default");
        problem.edits = {{problem.key, {}}};
    }
    return problem;
}

} // namespace vernier::views
