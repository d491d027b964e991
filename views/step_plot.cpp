#include "views/step_plot.h"

#include "views/plot_style.h"

namespace vernier::views {

StepPlot::StepPlot(QWidget* parent) : Plot(parent) {
    xAxis->setLabel(tr("step"));
    tick_whole_numbers(*xAxis);
    xAxis->setNumberPrecision(10);
    legend->setVisible(true);

    refresh_timer_.setSingleShot(true);
    refresh_timer_.setInterval(150);
    connect(&refresh_timer_, &QTimer::timeout, this, &StepPlot::refresh);
}

void StepPlot::offer_smoothing(const std::function<void(double)>& apply) {
    auto* choices = new QActionGroup(this);
    auto* smoothing = new QMenu(tr("Smoothing"), &menu());
    for (const auto& [weight, text] :
         {std::pair{0.0, tr("None")}, {0.6, tr("Slight")}, {0.9, tr("Medium")}, {0.99, tr("Strong")}}) {
        QAction* action = choices->addAction(smoothing->addAction(text, this, [this, apply, chosen = weight] {
            apply(chosen);
            refresh();
        }));
        action->setObjectName(QStringLiteral("smoothing %1").arg(weight));
        action->setCheckable(true);
        action->setChecked(weight == 0);
    }
    menu().insertMenu(menu().actions().at(2), smoothing);
}

void StepPlot::clear() {
    for (int i = 0; i < graphCount(); ++i) {
        graph(i)->data()->clear();
    }
    show_all();
}

void StepPlot::show_all() {
    xAxis->setRange(0, 5);
    for (int i = 0; i < graphCount(); ++i) {
        graph(i)->rescaleKeyAxis(true);
    }
    xAxis->scaleRange(1.04);
    fit_values();
    settle();
}

void StepPlot::fit_values() {
    yAxis->setRange(0.1, 1);
    yAxis->rescale(true);
    const QCPRange range = yAxis->range();
    yAxis->scaleRange(1.1,
                      yAxis->scaleType() == QCPAxis::stLinear ? range.center() : std::sqrt(range.lower * range.upper));
}

void StepPlot::refresh_soon() {
    if (!refresh_timer_.isActive() && isVisible()) {
        refresh_timer_.start();
    }
}

void StepPlot::showEvent(QShowEvent* event) {
    refresh();
    Plot::showEvent(event);
}

void StepPlot::refresh() {
    if (is_moved()) {
        replot();
    } else {
        show_all();
    }
}

} // namespace vernier::views
