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
    /// "Training: 3 of 40 steps, 410 tokens/s (measured), 1 min 30 s left (predicted)"
    static QString of(const Progress& progress);
    /// Why it has its type, as a sentence.
    static QString of(const Decision& decision);
    /// A sentence for each thing that the plan does to fit.
    static QStringList savings(const PlanReport& report);
    /// "4 × 256 tokens", or for a network "4 examples".
    static QString rows(const PlanReport& report, Index count);
    /// "12.5%"
    static QString percent(double share);

private:
    static QString stage(std::string_view name);
};

/// As the heading of a column, or an item of a list.
QString label_of(Aspect aspect);

} // namespace vernier::views
