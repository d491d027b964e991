#pragma once

#include "engine/core/monitor.h"
#include "engine/results/plan_report.h"

#include <QCoreApplication>

namespace vernier::views {

/// The engine's terms and states, in the user's language.
class Words {
    Q_DECLARE_TR_FUNCTIONS(Words)

public:
    static QString of(Phase phase);
    static QString of(Arena arena);
    /// "Training: 3 of 40 steps, 410 tokens/s, ≈ 1 min 30 s left"
    static QString of(const Progress& progress);
    /// Why it has its type, as a sentence.
    static QString of(const Decision& decision);
    /// A sentence for each thing that the plan does to fit.
    static QStringList savings(const PlanReport& report);
    /// "4 × 256 tokens", or for a network "4 examples".
    static QString rows(const PlanReport& report, Index count);
    /// The marks that the window's legend explains. A figure with neither is measured.
    static QString predicted(const QString& figure) { return "≈ " + figure; }
    static QString emulated(const QString& figure, bool is_emulated = true) {
        return is_emulated ? figure + " △" : figure;
    }
    /// The last part of a model's name or of a path. A lone config.json goes by its folder.
    static QString short_name(const std::string& name);
    /// From the working folder, if it lies in that.
    static QString place(const std::string& path);
    /// "135M", "8.0B"
    static QString parameters(Index count);
    /// For a predicted time, whose seconds would claim too much: "40 s", "3 min", "2 h 10 min".
    static QString roughly(double seconds);
    /// "12.5%"
    static QString percent(double share);

private:
    static QString stage(std::string_view name);
};

/// As the heading of a column, or an item of a list.
QString label_of(Aspect aspect);

} // namespace vernier::views
