#include "views/numerics/scale_plot.h"

#include "views/colors.h"
#include "views/plot_style.h"

#include <cmath>

namespace vernier::views {
namespace {

/// Writes 2³¹, where the number would take much of the plot's width.
class PowerTicker : public QCPAxisTickerLog {
public:
    PowerTicker() { setLogBase(2); }

protected:
    QString getTickLabel(double tick, const QLocale& locale, QChar /*format*/, int /*precision*/) override {
        if (tick < 1e5) {
            return locale.toString(tick);
        }
        QString text = "2";
        for (const QChar digit : QString::number(std::ilogb(tick))) {
            text += QStringLiteral("⁰¹²³⁴⁵⁶⁷⁸⁹").at(digit.digitValue());
        }
        return text;
    }
};

} // namespace

ScalePlot::ScalePlot(QWidget* parent)
    : StepPlot(parent), scale_(addGraph()), overflows_(addGraph()), outliers_(addGraph()) {
    scale_->setName(tr("loss scale"));
    scale_->setPen(QPen(colors::blue));
    scale_->setLineStyle(QCPGraph::lsStepLeft);
    as_markers(*overflows_, tr("skipped: not finite"),
               {QCPScatterStyle::ssCross, QPen(colors::vermilion, 2), Qt::NoBrush, 8});
    as_markers(*outliers_, tr("outlier"), {QCPScatterStyle::ssTriangle, QPen(colors::orange, 2), Qt::NoBrush, 9});
    yAxis->setLabel(tr("loss scale"));
    yAxis->setScaleType(QCPAxis::stLogarithmic);
    yAxis->setTicker(QSharedPointer<PowerTicker>::create());
    setAccessibleName(tr("Loss scale"));
}

void ScalePlot::add(const StepEvent& event) {
    const auto step = static_cast<double>(event.step);
    scale_->addData(step, event.loss_scale);
    if (event.skip == StepEvent::Skip::NonFinite) {
        overflows_->addData(step, event.loss_scale);
    } else if (event.outlier) {
        outliers_->addData(step, event.loss_scale);
    }
    refresh_soon();
}

void ScalePlot::fit_values() {
    bool found = false;
    const QCPRange range = scale_->getValueRange(found);
    const double lower = (found ? range.lower : 1) / 2;
    const double upper = (found ? range.upper : 1) * 2;
    yAxis->setRange(lower, upper);
}

} // namespace vernier::views
