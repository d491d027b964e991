#pragma once

#include "engine/results/plan_report.h"

#include <QWidget>

namespace vernier::views {

/// What a plan needs, arena by arena, as one bar under the line of its budget and that of the measured peak.
class BudgetBar : public QWidget {
    Q_OBJECT

public:
    explicit BudgetBar(QWidget* parent = nullptr);

    /// A report without a plan clears it.
    void show_report(const PlanReport& report, std::optional<Index> measured);
    /// In pixels. A budget far above the plan is drawn at the right edge.
    [[nodiscard]] double position_of(Index bytes) const;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    void draw_line(QPainter& painter, Index bytes, const QString& label, Qt::PenStyle style, bool above) const;

    PlanReport report_;
    std::optional<Index> measured_;
};

} // namespace vernier::views
