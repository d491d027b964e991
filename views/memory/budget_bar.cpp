#include "views/memory/budget_bar.h"

#include "engine/core/units.h"
#include "views/colors.h"
#include "views/memory/slot_kind.h"
#include "views/plot_style.h"
#include "views/qt_string.h"
#include "views/words.h"

#include <QPainter>

namespace vernier::views {

BudgetBar::BudgetBar(QWidget* parent) : QWidget(parent) {
    setFixedHeight(3 * fontMetrics().height() + 4);
    setAccessibleName(tr("Memory against the budget"));
}

void BudgetBar::show_report(const PlanReport& report, std::optional<Index> measured) {
    report_ = report;
    measured_ = measured;
    update();
}

double BudgetBar::position_of(Index bytes) const {
    const Index used = std::max(report_.needed_bytes(), measured_.value_or(0));
    const auto whole = static_cast<double>(std::clamp(report_.budget_bytes, used, 3 * used));
    return (width() - 2) * std::min(static_cast<double>(bytes) / whole, 1.0);
}

void BudgetBar::paintEvent(QPaintEvent* /*event*/) {
    if (!report_.plan) {
        return;
    }
    QPainter painter(this);
    const double line = fontMetrics().height();
    const auto fill = [&](Index from, Index to, const QColor& color) {
        painter.fillRect(QRectF(position_of(from), line + 2, position_of(to) - position_of(from), line), color);
    };
    fill(0, report_.budget_bytes, palette().color(QPalette::Base));
    fill(0, report_.needed_bytes(), colors::grey); // What no arena covers is the program's own.
    Index start = 0;
    for (const Arena arena : all_arenas) {
        const Index end = start + report_.plan->arenas[arena].bytes;
        fill(std::exchange(start, end), end, color_of(usual_kind(arena)));
    }
    painter.setPen(line_for(Basis::Predicted, palette().color(QPalette::Text)));
    painter.drawRect(QRectF(0, line + 2, position_of(report_.needed_bytes()), line));
    painter.drawText(QRectF(0, 0, width(), line), Qt::AlignLeft,
                     Words::predicted(qt(format_bytes(report_.needed_bytes()))));
    const bool is_beyond = report_.budget_bytes > 3 * report_.needed_bytes();
    const QString budget = report_.options.budget ? tr("budget: %1") : tr("available: %1");
    draw_line(painter, report_.budget_bytes,
              budget.arg(qt(format_bytes(report_.budget_bytes))) + (is_beyond ? " →" : ""),
              is_beyond ? Qt::NoPen : Qt::SolidLine, true);
    if (measured_) {
        draw_line(painter, *measured_, tr("the run: %1").arg(qt(format_bytes(*measured_))), Qt::SolidLine, false);
    }
}

void BudgetBar::draw_line(QPainter& painter, Index bytes, const QString& label, Qt::PenStyle style, bool above) const {
    const double x = position_of(bytes);
    const QColor ink = palette().color(QPalette::Text);
    painter.setPen(QPen(ink, 2, style));
    const double line = fontMetrics().height();
    painter.drawLine(QLineF(x, above ? 0 : line, x, above ? height() - line : height()));
    painter.setPen(ink);
    const int room = fontMetrics().horizontalAdvance(label) + 6;
    const int taken = above ? 25 * fontMetrics().averageCharWidth() : 0; // By the prediction's own label.
    painter.drawText(
        QRectF(x >= room + taken ? x - room : std::max<double>(x, taken), above ? 0 : height() - line, room, line),
        Qt::AlignCenter, label);
}

} // namespace vernier::views
