#include "views/words.h"

#include "engine/core/units.h"
#include "engine/results/plan_report.h"
#include "views/qt_string.h"

#include <QDir>

#include <array>
#include <cmath>

namespace vernier::views {

QString Words::of(Phase phase) {
    return QStringList{tr("forward"), tr("backward"), tr("optimizer")}.at(static_cast<int>(phase));
}

QString Words::of(Arena arena) {
    return QStringList{tr("Weights"), tr("Gradients"), tr("Optimizer"), tr("Activations"), tr("KV cache")}.at(
        static_cast<int>(arena));
}

QString Words::stage(std::string_view name) {
    const std::map<std::string_view, QString> stages{{"answer", tr("Answering")},
                                                     {"the base answers", tr("The base is answering")},
                                                     {"calibrate", tr("Calibrating")},
                                                     {"check the cache", tr("Checking the cache")},
                                                     {"check weights", tr("Checking weights")},
                                                     {"load checkpoint", tr("Loading a checkpoint")},
                                                     {"save adapter", tr("Saving the adapter")},
                                                     {"save checkpoint", tr("Saving a checkpoint")},
                                                     {"save model", tr("Saving the model")},
                                                     {"compare layers", tr("Comparing layers")},
                                                     {"compare weights", tr("Comparing weights")},
                                                     {"count", tr("Counting")},
                                                     {"evaluate", tr("Evaluating")},
                                                     {"initialise weights", tr("Drawing weights")},
                                                     {"load weights", tr("Loading weights")},
                                                     {"measure", tr("Timing steps")},
                                                     {"profile", tr("Profiling")},
                                                     {"race learning rates", tr("Racing learning rates")},
                                                     {"read", tr("Reading")},
                                                     {"read the prompt", tr("Reading the prompt")},
                                                     {"time layouts", tr("Timing layouts")},
                                                     {"time products", tr("Timing products")},
                                                     {"time sample steps", tr("Timing steps")},
                                                     {"time whole steps", tr("Timing steps")},
                                                     {"tokenize", tr("Tokenizing")},
                                                     {"train", tr("Training")},
                                                     {"tune kernels", tr("Tuning kernels")},
                                                     {"tune precision", tr("Searching for a policy")},
                                                     {"weigh inputs", tr("Weighing inputs")}};
    if (constexpr std::string_view download = "download "; name.starts_with(download)) {
        return tr("Downloading %1").arg(qt(name.substr(download.size())));
    }
    return stages.contains(name) ? stages.at(name) : qt(name);
}

QString Words::of(const Progress& progress) {
    const auto format = progress.unit == Progress::Unit::Bytes ? format_bytes : format_count;
    const QStringList counts{tr("%1: %2 of %3"), tr("%1: %2 of %3 steps"), tr("%1: %2 of %3 rows"),
                             tr("%1: %2 of %3 cases")};
    QStringList parts{counts.at(static_cast<int>(progress.unit))
                          .arg(stage(progress.stage), qt(format(progress.done)), qt(format(progress.total)))};
    if (progress.tokens > 0 && progress.seconds > 0) {
        const double rate = static_cast<double>(progress.tokens) / progress.seconds;
        parts << (progress.counted == "tokens" ? tr("%1 tokens/s") : tr("%1 targets/s"))
                     .arg(qt(format_count(std::llround(rate))));
    }
    if (const std::optional<double> left = progress.seconds_left(); left && progress.done < progress.total) {
        parts << tr("≈ %1 left").arg(qt(format_duration(*left)));
    }
    return parts.join(", ");
}

QString Words::of(const Decision& decision) {
    switch (decision.source) {
    case Decision::Source::Pin:
        return tr("It is pinned.");
    case Decision::Source::Rule:
        return tr("The last rule that matches is %1.").arg(qt(decision.reason));
    case Decision::Source::Fixed:
        return tr("No policy can change it: %1.").arg(qt(decision.reason));
    default:
        return decision.reason == "the default" ? tr("No rule matches, so it has the policy's default.")
                                                : tr("No rule matches: %1.").arg(qt(decision.reason));
    }
}

QStringList Words::savings(const PlanReport& report) {
    QStringList sentences;
    if (const Explanation why(*report.plan, report.load); !why.recomputed.empty()) {
        sentences << tr("To fit, it recomputes activations, for ≈ %1 more time.").arg(percent(why.recomputed_share));
    }
    if (const std::optional<Index> rows = report.plan->loss_rows) {
        sentences << tr("To fit, it takes the loss in chunks of at most %1 tokens.").arg(*rows);
    }
    if (report.has_smaller_micro_batches && report.shape.is_ragged()) {
        sentences << tr("To fit, it takes micro-batches of at most %1 tokens.").arg(report.shape.tokens);
    } else if (report.has_smaller_micro_batches) {
        sentences << tr("To fit, it takes its rows %1 at a time, in %2 micro-batches a step.")
                         .arg(report.shape.rows)
                         .arg(report.load.micro_batches);
    }
    return sentences;
}

QString Words::rows(const PlanReport& report, Index count) {
    if (report.lengths) {
        return tr("about %1 × %2 tokens").arg(count).arg(std::llround(report.lengths->mean_tokens));
    }
    const std::optional<Index>& tokens = report.options.seq;
    return tokens ? tr("%1 × %2 tokens").arg(count).arg(*tokens)
                  : tr("%n example(s)", nullptr, static_cast<int>(count));
}

QString Words::short_name(const std::string& name) {
    const fs::path path = (fs::path(name) / "").parent_path();
    return qt(
        (path.filename() == "config.json" && path.has_parent_path() ? path.parent_path() : path).filename().string());
}

QString Words::place(const std::string& path) {
    const QString relative = QDir().relativeFilePath(qt(path));
    return relative.startsWith("..") ? qt(path) : relative;
}

QString Words::parameters(Index count) {
    const auto number = static_cast<double>(count);
    if (number < 1e6) {
        return qt(format_count(count));
    }
    return number < 995e6 ? QString::number(number / 1e6, 'f', 0) + 'M' : QString::number(number / 1e9, 'f', 1) + 'B';
}

QString Words::roughly(double seconds) {
    return seconds < 90 || seconds >= 3570 ? qt(format_duration(std::max(seconds, 1.0)))
                                           : qt(fmt::format("{:.0f} min", seconds / 60));
}

QString Words::percent(double share) {
    return (share > 0 && share < 0.001 ? QString::number(100 * share, 'g', 2) : QString::number(100 * share, 'f', 1)) +
           '%';
}

QString label_of(Aspect aspect) {
    constexpr std::array labels{
        QT_TRANSLATE_NOOP("Aspect", "Parameters"),           QT_TRANSLATE_NOOP("Aspect", "Activations"),
        QT_TRANSLATE_NOOP("Aspect", "Activation gradients"), QT_TRANSLATE_NOOP("Aspect", "Gradients"),
        QT_TRANSLATE_NOOP("Aspect", "Optimizer state"),      QT_TRANSLATE_NOOP("Aspect", "Matmul input"),
        QT_TRANSLATE_NOOP("Aspect", "Accumulation")};
    return QCoreApplication::translate("Aspect", labels.at(static_cast<std::size_t>(aspect)));
}

} // namespace vernier::views
