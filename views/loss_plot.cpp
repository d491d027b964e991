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

LossPlot::LossPlot(QWidget* parent) : StepPlot(parent), training_(addGraph()), held_out_(addGraph()) {
    training_->setName(tr("training loss (measured)"));
    training_->setPen(QPen(colors::blue));
    held_out_->setName(tr("held-out loss (measured)"));
    held_out_->setPen(QPen(colors::vermilion, 1, Qt::DashLine));
    held_out_->setScatterStyle({QCPScatterStyle::ssDisc, colors::vermilion, 8});

    yAxis->setLabel(tr("loss (nats a token)"));
    setAccessibleName(tr("Loss"));
}

void LossPlot::add(const RunEvent& event) {
    if (const auto* step = std::get_if<StepEvent>(&event)) {
        training_->addData(static_cast<double>(step->step), finite_or_gap(step->loss));
    } else if (const auto* held_out = std::get_if<EvalEvent>(&event)) {
        held_out_->addData(static_cast<double>(held_out->step), finite_or_gap(held_out->loss));
    }
    constexpr int most_dots = 100;
    training_->setScatterStyle(
        {training_->dataCount() <= most_dots ? QCPScatterStyle::ssDisc : QCPScatterStyle::ssNone, 4});
    refresh_soon();
}

void LossPlot::fit_values() {
    yAxis->setRange(0, 1);
    yAxis->rescale();
    yAxis->scaleRange(1.1);
}

} // namespace vernier::views
