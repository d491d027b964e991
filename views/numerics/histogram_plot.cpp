#include "views/numerics/histogram_plot.h"

#include "engine/core/rounding.h"
#include "views/colors.h"
#include "views/plot_style.h"
#include "views/qt_string.h"

#include <cmath>

namespace vernier::views {

HistogramPlot::HistogramPlot(QWidget* parent)
    : Plot(parent), bars_(new QCPBars(xAxis, yAxis)), lost_(new QCPBars(xAxis, yAxis)) {
    lost_->setPen(Qt::NoPen);
    lost_->setBrush(colors::vermilion);
    lost_->setWidth(3);
    lost_->setBaseValue(0.5);
    bars_->setPen(Qt::NoPen);
    bars_->setBrush(colors::blue);
    bars_->setWidth(0.9);
    bars_->setName(tr("stored"));
    lost_->setName(tr("lost in storing"));
    xAxis->setLabel(tr("magnitude (log₂)"));
    yAxis->setLabel(tr("elements"));
    make_logarithmic(*yAxis, 10);
    setAccessibleName(tr("Histogram of exponents"));
    show_tensor(nullptr, {});
}

void HistogramPlot::show_tensor(const TensorNumerics* tensor, std::optional<DType> limits) {
    clearItems();
    bars_->data()->clear();
    lost_->data()->clear();
    xAxis->setRange(-30, 20);
    yAxis->setRange(0.5, 1000);
    if (tensor == nullptr) {
        settle();
        return;
    }
    for (Index i = 0; i < std::ssize(tensor->histogram); ++i) {
        if (tensor->histogram[i] > 0) {
            bars_->addData(static_cast<double>(tensor->least_exponent + i) + 0.5,
                           static_cast<double>(tensor->histogram[i]));
        }
    }
    bars_->setBaseValue(0.5);
    yAxis->setRangeUpper(10 * static_cast<double>(tensor->elements));

    const DType dtype = limits.value_or(tensor->dtype);
    const FloatFormat format = format_of(dtype);
    const double shift = is_scaled(dtype) ? std::log2(scale_for(dtype, tensor->largest)) : 0;
    const double least = std::log2(format.least()) + shift;
    const double largest = std::log2(format.largest) + shift;
    // The limits of a format with fp32's range are so far out that they would leave the bars no room.
    QCPRange range(tensor->least_exponent, tensor->least_exponent + static_cast<double>(tensor->histogram.size()));
    if (largest - least < 64) {
        range.expand(QCPRange(least, largest));
    }
    xAxis->setRange(range.lower - 12, range.upper + 12);
    for (const auto& [at, count] : {std::pair(range.lower - 6, tensor->losses.underflowed),
                                    std::pair(range.upper + 6, tensor->losses.overflowed)}) {
        if (count > 0 && dtype == tensor->dtype) {
            lost_->addData(at, static_cast<double>(count));
        }
    }
    const QString name = qt(name_of(dtype));
    add_zone(-2000, least, colors::vermilion, tr("%1\nunderflows").arg(name), Qt::AlignLeft);
    add_zone(least, format.least_exponent + shift, colors::orange, "\n\n" + tr("subnormal"), Qt::AlignHCenter);
    add_zone(largest, 2000, colors::vermilion, tr("%1\noverflows").arg(name), Qt::AlignRight);
    settle();
}

void HistogramPlot::add_zone(double from, double to, QColor color, const QString& text, Qt::Alignment side) {
    from = std::max(from, xAxis->range().lower);
    to = std::min(to, xAxis->range().upper);
    if (from >= to) {
        return;
    }
    auto* zone = new QCPItemRect(this);
    zone->setLayer("grid");
    zone->topLeft->setCoords(from, yAxis->range().upper);
    zone->bottomRight->setCoords(to, yAxis->range().lower);
    color.setAlpha(50);
    zone->setBrush(color);
    zone->setPen(Qt::NoPen);
    if (to - from >= xAxis->range().size() / 7) {
        auto* label = new QCPItemText(this);
        QCPItemAnchor* corner = side == Qt::AlignLeft ? zone->topLeft : zone->topRight;
        label->position->setParentAnchor(side == Qt::AlignHCenter ? zone->top : corner);
        label->setPositionAlignment(Qt::AlignTop | side);
        label->setTextAlignment(side);
        label->setPadding({4, 0, 4, 0});
        label->setFont(legend->font());
        label->setColor(palette().color(QPalette::Text));
        label->setText(text);
    }
}

} // namespace vernier::views
