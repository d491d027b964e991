#include "views/style.h"

#include "views/plotting.h"

#include <QLabel>

namespace vernier::views {

QLabel* plain_label(const QString& text) {
    auto* label = new QLabel(text);
    label->setTextFormat(Qt::PlainText);
    label->setTextInteractionFlags(Qt::TextSelectableByMouse);
    label->setWordWrap(true);
    return label;
}

void apply_palette(QCustomPlot& plot) {
    const QColor text = plot.palette().color(QPalette::Text);
    QColor faint = text;
    faint.setAlpha(30);
    plot.setBackground(plot.palette().base());
    for (const QCPAxisRect* rect : plot.axisRects()) {
        for (QCPAxis* axis : rect->axes()) {
            axis->setBasePen(text);
            axis->setTickPen(text);
            axis->setSubTicks(false);
            axis->setTickLabelColor(text);
            axis->setLabelColor(text);
            axis->grid()->setPen(faint);
            axis->grid()->setZeroLinePen(faint);
        }
    }
    if (plot.legend != nullptr) {
        plot.legend->setBrush(plot.palette().base());
        plot.legend->setBorderPen(faint);
        plot.legend->setTextColor(text);
    }
}

} // namespace vernier::views
