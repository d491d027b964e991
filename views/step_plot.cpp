#include "views/step_plot.h"

#include "views/style.h"

namespace vernier::views {

StepPlot::StepPlot(QWidget* parent) : QCustomPlot(parent) {
    xAxis->setLabel(tr("step"));
    auto whole_steps = QSharedPointer<QCPAxisTickerFixed>::create();
    whole_steps->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
    xAxis->setTicker(whole_steps);
    legend->setVisible(true);
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    apply_palette(*this);

    refresh_timer_.setSingleShot(true);
    refresh_timer_.setInterval(150);
    connect(&refresh_timer_, &QTimer::timeout, this, &StepPlot::refresh);
    connect(this, &QCustomPlot::mouseWheel, this, [this] { following_ = false; });
    connect(this, &QCustomPlot::mouseMove, this,
            [this](const QMouseEvent* event) { following_ = following_ && event->buttons() == Qt::NoButton; });
    connect(this, &QCustomPlot::mouseDoubleClick, this, [this] {
        following_ = true;
        refresh();
    });
}

void StepPlot::clear() {
    for (int i = 0; i < graphCount(); ++i) {
        graph(i)->data()->clear();
    }
    following_ = true;
    refresh();
}

void StepPlot::refresh_soon() {
    if (!refresh_timer_.isActive()) {
        refresh_timer_.start();
    }
}

void StepPlot::refresh() {
    if (following_) {
        xAxis->setRange(0, 5);
        graph(0)->rescaleKeyAxis(true);
        xAxis->scaleRange(1.04);
        fit_values();
    }
    replot();
}

} // namespace vernier::views
