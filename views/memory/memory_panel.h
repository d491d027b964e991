#pragma once

#include "engine/results/plan_report.h"

#include <QWidget>

class QLabel;
class QSlider;

namespace vernier::views {

class ArenasPlot;
class BudgetBar;
class Focus;
class PeakTable;
class SizingBar;

/// Each arena of a plan as offset against time, with a rectangle for each tensor, and what is live at a cursor.
class MemoryPanel : public QWidget {
    Q_OBJECT

public:
    explicit MemoryPanel(Focus& focus, QWidget* parent = nullptr);

    /// A report without a plan clears it.
    void set_report(const PlanReport& report);
    /// The peak of the process that ran the plan that is shown.
    void set_measured(Index bytes);
    [[nodiscard]] SizingBar& sizing() const { return *sizing_; }

private:
    [[nodiscard]] QLayout* make_cursor_row();
    [[nodiscard]] static QLayout* make_legend();
    [[nodiscard]] static QString summarise(const PlanReport& report);
    void click(QPointF pixel);
    void pick(const Slot& slot);
    void move_cursor_to_peak();
    void show_cursor();
    void mark_pick();

    Focus* focus_;
    PlanReport report_;
    SizingBar* sizing_;
    QLabel* summary_;
    BudgetBar* budget_;
    PeakTable* live_;
    ArenasPlot* plot_;
    QSlider* cursor_;
    QLabel* at_cursor_;
};

} // namespace vernier::views
