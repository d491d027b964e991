#include "views/style.h"

#include "views/plotting.h"

#include <QLabel>

namespace vernier::views {

QColor blend(const QColor& from, const QColor& to, double share) {
    const auto mix = [share](int a, int b) { return qRound(a + (b - a) * share); };
    return {mix(from.red(), to.red()), mix(from.green(), to.green()), mix(from.blue(), to.blue())};
}

QColor series_color(std::size_t index) {
    constexpr std::array all{colors::blue,      colors::orange, colors::green, colors::purple,
                             colors::vermilion, colors::sky,    colors::grey};
    const QColor color = all.at(index % all.size());
    return index / all.size() % 2 == 0 ? color : color.darker(170);
}

QPixmap swatch(const QColor& color) {
    QPixmap square(12, 12);
    square.fill(color);
    return square;
}

QColor color_of(DType dtype) {
    switch (dtype) {
    case DType::TF32:
        return colors::green;
    case DType::BF16:
        return colors::sky;
    case DType::F16:
        return colors::orange;
    case DType::E4M3:
        return colors::purple;
    case DType::E5M2:
        return colors::vermilion;
    default:
        return colors::grey;
    }
}

QString label_of(Aspect aspect) {
    constexpr std::array labels{
        QT_TRANSLATE_NOOP("Aspect", "Parameters"),           QT_TRANSLATE_NOOP("Aspect", "Activations"),
        QT_TRANSLATE_NOOP("Aspect", "Activation gradients"), QT_TRANSLATE_NOOP("Aspect", "Gradients"),
        QT_TRANSLATE_NOOP("Aspect", "Optimizer state"),      QT_TRANSLATE_NOOP("Aspect", "Matmul input"),
        QT_TRANSLATE_NOOP("Aspect", "Accumulation")};
    return QCoreApplication::translate("Aspect", labels.at(static_cast<std::size_t>(aspect)));
}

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
    for (QCPTextElement* title : plot.findChildren<QCPTextElement*>()) {
        title->setTextColor(text);
    }
    for (QCPItemText* label : plot.findChildren<QCPItemText*>()) {
        label->setColor(text);
    }
    if (plot.legend != nullptr) {
        plot.legend->setBrush(plot.palette().base());
        plot.legend->setBorderPen(faint);
        plot.legend->setTextColor(text);
    }
}

void make_logarithmic(QCPAxis& axis, double base) {
    auto ticker = QSharedPointer<QCPAxisTickerLog>::create();
    ticker->setLogBase(base);
    axis.setScaleType(QCPAxis::stLogarithmic);
    axis.setTicker(ticker);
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
