#pragma once

#include "engine/results/plan_report.h"

#include <QWidget>

class QLabel;
class QSlider;

namespace vernier::views {

class ArenasPlot;
class BudgetBar;
class Document;
class PeakTable;

/// Each arena of a plan as offset against time, with a rectangle for each tensor, and what is live at a cursor.
class MemoryPanel : public QWidget {
    Q_OBJECT

public:
    explicit MemoryPanel(Document& document);

private:
    [[nodiscard]] QLayout* make_cursor_row();
    [[nodiscard]] static QLayout* make_legend();
    [[nodiscard]] const PlanReport& report() const;
    void show_sizing();
    void show_conclusion();
    void click(QPointF pixel);
    void pick(const Slot& slot);
    void move_cursor_to_peak();
    void show_cursor();
    void mark_pick();

    Document* document_;
    QLabel* heading_;
    QLabel* summary_;
    BudgetBar* budget_;
    PeakTable* live_;
    ArenasPlot* plot_;
    QSlider* cursor_;
    QLabel* at_cursor_;
};

} // namespace vernier::views
