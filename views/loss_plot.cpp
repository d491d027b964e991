#include "views/loss_plot.h"

#include "views/style.h"

#include <cmath>

namespace vernier::views {
namespace {

/// QCustomPlot leaves a gap at NaN, but cannot scale an axis to infinity.
double finite_or_gap(double loss) {
    return std::isfinite(loss) ? loss : qQNaN();
}

} // namespace

LossPlot::LossPlot(QWidget* parent) : QCustomPlot(parent), training_(addGraph()), held_out_(addGraph()) {
    training_->setName(tr("training loss (measured)"));
    training_->setPen(QPen(colors::blue));
    held_out_->setName(tr("held-out loss (measured)"));
    held_out_->setPen(QPen(colors::vermilion, 1, Qt::DashLine));
    held_out_->setScatterStyle({QCPScatterStyle::ssDisc, colors::vermilion, 8});
    xAxis->setLabel(tr("step"));
    yAxis->setLabel(tr("loss (nats a token)"));
    auto whole_steps = QSharedPointer<QCPAxisTickerFixed>::create();
    whole_steps->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
    xAxis->setTicker(whole_steps);
    legend->setVisible(true);
    setAccessibleName(tr("Loss"));
    setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    apply_palette(*this);

    // A small model takes hundreds of steps a second, and drawing each would take the cores from it.
    refresh_timer_.setSingleShot(true);
    refresh_timer_.setInterval(150);
    connect(&refresh_timer_, &QTimer::timeout, this, &LossPlot::refresh);
    connect(this, &QCustomPlot::mouseWheel, this, [this] { following_ = false; });
    connect(this, &QCustomPlot::mouseMove, this,
            [this](const QMouseEvent* event) { following_ = following_ && event->buttons() == Qt::NoButton; });
    connect(this, &QCustomPlot::mouseDoubleClick, this, [this] {
        following_ = true;
        refresh();
    });
}

void LossPlot::clear() {
    training_->data()->clear();
    held_out_->data()->clear();
    following_ = true;
    refresh();
}

void LossPlot::add(const RunEvent& event) {
    if (const auto* step = std::get_if<StepEvent>(&event)) {
        training_->addData(static_cast<double>(step->step), finite_or_gap(step->loss));
    } else if (const auto* held_out = std::get_if<EvalEvent>(&event)) {
        held_out_->addData(static_cast<double>(held_out->step), finite_or_gap(held_out->loss));
    }
    if (!refresh_timer_.isActive()) {
        refresh_timer_.start();
    }
}

void LossPlot::refresh() {
    constexpr int most_dots = 100;
    training_->setScatterStyle(
        {training_->dataCount() <= most_dots ? QCPScatterStyle::ssDisc : QCPScatterStyle::ssNone, 4});
    if (following_) {
        xAxis->setRange(0, 5);
        yAxis->setRange(0, 1);
        yAxis->rescale();
        yAxis->scaleRange(1.1);
        training_->rescaleKeyAxis(true);
        xAxis->scaleRange(1.04);
    }
    replot();
}

} // namespace vernier::views
