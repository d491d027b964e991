#include "views/plot_style.h"

#include "engine/core/units.h"
#include "views/plotting.h"
#include "views/qt_string.h"
#include "views/theme.h"

#include <array>

namespace vernier::views {
namespace {

class BytesTicker : public QCPAxisTickerLog {
public:
    BytesTicker() { setLogBase(8); }

protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return qt(format_bytes(static_cast<Index>(tick)));
    }
};

} // namespace

void apply_palette(QCustomPlot& plot) {
    const QColor text = theme().ink;
    QColor faint = text;
    faint.setAlpha(22);
    plot.setBackground(theme().paper);
    for (const QCPAxisRect* rect : plot.axisRects()) {
        for (QCPAxis* axis : rect->axes()) {
            axis->setBasePen(theme().line);
            axis->setTickPen(theme().line);
            axis->setSubTicks(false);
            axis->setTickLabelColor(theme().faint);
            axis->setLabelColor(theme().faint);
            axis->grid()->setPen(faint);
            axis->grid()->setZeroLinePen(faint);
        }
    }
    for (QCPTextElement* title : plot.findChildren<QCPTextElement*>()) {
        title->setTextColor(text);
    }
    for (QCPItemText* label : plot.findChildren<QCPItemText*>()) {
        label->setColor(text);
    }
    if (plot.legend != nullptr) {
        plot.legend->setBrush(Qt::NoBrush);
        plot.legend->setBorderPen(Qt::NoPen);
        plot.legend->setTextColor(text);
    }
}

void make_logarithmic(QCPAxis& axis, double base) {
    auto ticker = QSharedPointer<QCPAxisTickerLog>::create();
    ticker->setLogBase(base);
    axis.setScaleType(QCPAxis::stLogarithmic);
    axis.setTicker(ticker);
}

void make_bytes(QCPAxis& axis) {
    axis.setScaleType(QCPAxis::stLogarithmic);
    axis.setTicker(QSharedPointer<BytesTicker>::create());
}

void tick_whole_numbers(QCPAxis& axis) {
    auto ticker = QSharedPointer<QCPAxisTickerFixed>::create();
    ticker->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
    axis.setTicker(ticker);
}

void fit_to_data(QCPAxis& axis, double room_below, double room_above) {
    axis.setRange(1, 1000);
    axis.rescale();
    axis.setRange(axis.range().lower / room_below, axis.range().upper * room_above);
}

QPen line_for(Basis basis, const QColor& color, double width) {
    constexpr std::array styles{Qt::SolidLine, Qt::DashLine, Qt::DotLine};
    return {color, width, styles.at(static_cast<std::size_t>(basis))};
}

QCPScatterStyle marker_for(Basis basis, const QColor& color, double size) {
    if (basis == Basis::Emulated) {
        return {QCPScatterStyle::ssTriangle, color, color, size + 1};
    }
    return {basis == Basis::Measured ? QCPScatterStyle::ssDisc : QCPScatterStyle::ssCircle, color, size};
}

void as_markers(QCPGraph& graph, const QString& name, const QCPScatterStyle& style) {
    graph.setName(name);
    graph.setLineStyle(QCPGraph::lsNone);
    graph.setScatterStyle(style);
}

} // namespace vernier::views
