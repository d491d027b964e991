#include "views/engine_words.h"

#include "views/document/options_document.h"
#include "views/qt_string.h"

#include <QCoreApplication>
#include <QRegularExpression>

namespace vernier::views {
namespace {

// What the pages from Model to Export show of the engine. tests/cli/test_translations.py finds each in its sources.

/// Wherever they stand in a message. A longer one comes before a shorter one that is a part of it.
constexpr std::array engine_phrases{
    QT_TRANSLATE_NOOP("Engine", "expected a number, found '%1'"),
    QT_TRANSLATE_NOOP("Engine", "expected a whole number, found '%1'"),
    QT_TRANSLATE_NOOP("Engine", "expected a size like 900MiB or 2GiB, found '%1'"),
    QT_TRANSLATE_NOOP("Engine", "expected at least %1, found %2"),
    QT_TRANSLATE_NOOP("Engine", "expected at most %1, found %2"),
    QT_TRANSLATE_NOOP("Engine", "expected less than %1, found %2"),
    QT_TRANSLATE_NOOP("Engine", "%1 applies only with %2"),
    QT_TRANSLATE_NOOP("Engine", "--user and --assistant go together, like --user '{question}' --assistant '{answer}'"),
    QT_TRANSLATE_NOOP("Engine", "--eval-every needs validation rows; set --val-fraction above 0"),
    QT_TRANSLATE_NOOP("Engine", "--patience counts evaluations, and so needs --val-fraction and --eval-every above 0"),
    QT_TRANSLATE_NOOP("Engine", "--user or --assistant names {%1}, but the columns are %2"),
    QT_TRANSLATE_NOOP("Engine", "--columns names '%1', but the columns are %2"),
    QT_TRANSLATE_NOOP("Engine", "training has raised the validation loss. The likeliest cause is a learning rate, --lr "
                                "%1, or a number of epochs, %2, that is too high for this data"),
    QT_TRANSLATE_NOOP("Engine", "--teacher is required: name the model to distill from"),
    QT_TRANSLATE_NOOP(
        "Engine",
        "Both answers have grown less likely, the chosen ones too, so the model may be drifting to text that is like "
        "neither. Read some of its answers. If they have suffered, lower --lr, raise --beta, or take --objective "
        "orpo."),
    QT_TRANSLATE_NOOP("Engine", "this exists, and an export replaces nothing; choose another --to"),
    QT_TRANSLATE_NOOP("Engine", "the run had finished; raise %1 to go further"),
    QT_TRANSLATE_NOOP("Engine", " (`vernier data` lists the bad records, and --skip-bad-rows leaves them out)"),
    QT_TRANSLATE_NOOP("Engine", "Rows that repeat another, and so count more"),
    QT_TRANSLATE_NOOP("Engine", "Rows that give another answer to the same prompt"),
    QT_TRANSLATE_NOOP("Engine", "Validation rows whose prompt is trained on, which flatters their scores"),
    QT_TRANSLATE_NOOP("Engine", "The first is row %1, with training row %2."),
    QT_TRANSLATE_NOOP("Engine", "The first is row %1, with row %2."),
    QT_TRANSLATE_NOOP("Engine",
                      "The answers are lopsided, so the rare ones may not be learned: '%1' has %2 rows, and '%3' %4."),
    QT_TRANSLATE_NOOP(
        "Engine",
        "The values of '%1' are lopsided, so the rare ones may not be learned: '%2' has %3 rows, and '%4' %5."),
    QT_TRANSLATE_NOOP("Engine", "Only the first %1 rows were compared."),
    QT_TRANSLATE_NOOP("Engine", "The winner is --lr %1, where a run would have chosen %2. The search took %3 and %4 "
                                "steps; the run has %5 (measured)."),
    QT_TRANSLATE_NOOP("Engine", "%1 prompts were answered in %2 (measured)."),
    QT_TRANSLATE_NOOP("Engine", "%1 answers had not ended after %2 tokens; --max-new allows more."),
    QT_TRANSLATE_NOOP("Engine",
                      "On general text, the model diverges from its base by %1 nats a token (KL, over %2 tokens)."),
    QT_TRANSLATE_NOOP("Engine", "Confusion of the answers, with a column for what the model said:"),
    QT_TRANSLATE_NOOP("Engine", "Confusion of '%1', with a column for what the model said:"),
    QT_TRANSLATE_NOOP("Engine", "Confusion of the answers"),
    QT_TRANSLATE_NOOP("Engine", "Confusion of '%1'"),
    QT_TRANSLATE_NOOP("Engine", "Field '%1'"),
    QT_TRANSLATE_NOOP(
        "Engine",
        "this message and a reply of %1 tokens exceed the context of %2; shorten it, raise --seq or lower --max-new"),
};

/// As the whole of a heading or a cell.
constexpr std::array engine_terms{
    QT_TRANSLATE_NOOP("Engine", "Scores"),
    QT_TRANSLATE_NOOP("Engine", "Score"),
    QT_TRANSLATE_NOOP("Engine", "Result"),
    QT_TRANSLATE_NOOP("Engine", "95% interval"),
    QT_TRANSLATE_NOOP("Engine", "Base"),
    QT_TRANSLATE_NOOP("Engine", "Its interval"),
    QT_TRANSLATE_NOOP("Engine", "Exact match"),
    QT_TRANSLATE_NOOP("Engine", "Valid JSON"),
    QT_TRANSLATE_NOOP("Engine", "Accuracy"),
    QT_TRANSLATE_NOOP("Engine", "Accuracy, by the mean token"),
    QT_TRANSLATE_NOOP("Engine", "Expected"),
    QT_TRANSLATE_NOOP("Engine", "(other)"),
    QT_TRANSLATE_NOOP("Engine", "Round"),
    QT_TRANSLATE_NOOP("Engine", "Learning rate"),
    QT_TRANSLATE_NOOP("Engine", "Steps"),
    QT_TRANSLATE_NOOP("Engine", "Training loss, by quarters"),
    QT_TRANSLATE_NOOP("Engine", "Validation loss"),
    QT_TRANSLATE_NOOP("Engine", "diverged"),
};

const QRegularExpression flag_pattern(R"((?<![\w'/-])--([a-z][a-z0-9]*(?:-[a-z0-9]+)*))");

QString key_of(const QRegularExpressionMatch& flag) {
    return flag.captured(1).replace('-', '_');
}

QRegularExpression pattern_of(const QString& phrase) {
    static const QRegularExpression argument("%[1-9]");
    QStringList parts = phrase.split(argument);
    std::ranges::transform(parts, parts.begin(), qOverload<const QString&>(&QRegularExpression::escape));
    return QRegularExpression((parts.front().isEmpty() ? "^" : "") + parts.join("(.+?)") +
                              (parts.back().isEmpty() ? "$" : ""));
}

QString with_phrases_translated(QString text) {
    static const std::vector<QRegularExpression> patterns = [] {
        std::vector<QRegularExpression> all;
        std::ranges::transform(engine_phrases, std::back_inserter(all), pattern_of);
        return all;
    }();
    for (std::size_t i = 0; i < patterns.size(); ++i) {
        if (const QRegularExpressionMatch found = patterns[i].match(text); found.hasMatch()) {
            // The arguments are users' text, and so go in all at once.
            const QString whole = found.captured();
            text.replace(found.capturedStart(), found.capturedLength(),
                         QString(whole).replace(patterns[i], QCoreApplication::translate("Engine", engine_phrases.at(i))
                                                                 .replace(QRegularExpression("%([1-9])"), R"(\\1)")));
        }
    }
    return text;
}

} // namespace

QString in_windows_words(std::string_view message) {
    if (const auto* term = std::ranges::find(engine_terms, message); term != engine_terms.end()) {
        return QCoreApplication::translate("Engine", *term);
    }
    const QString text = with_phrases_translated(qt(message)).remove(" (measured)"); // The legend says that.
    QString labelled;
    qsizetype end = 0;
    for (const QRegularExpressionMatch& flag : flag_pattern.globalMatch(text)) {
        if (const QString label = OptionsDocument::label_of(key_of(flag).toStdString()); !label.isEmpty()) {
            labelled += text.sliced(end, flag.capturedStart() - end) + QStringLiteral("“%1”").arg(label);
            end = flag.capturedEnd();
        }
    }
    return labelled + text.sliced(end);
}

std::vector<std::string> keys_named_in(const QString& message) {
    std::vector<std::string> keys;
    for (const QRegularExpressionMatch& flag : flag_pattern.globalMatch(message)) {
        keys.push_back(key_of(flag).toStdString());
    }
    return keys;
}

} // namespace vernier::views
