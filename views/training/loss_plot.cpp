#include "views/training/loss_plot.h"

#include "views/colors.h"
#include "views/plot_style.h"
#include "views/words.h"

namespace vernier::views {
namespace {

/// QCustomPlot leaves a gap at NaN, but cannot scale an axis to infinity.
double finite_or_gap(double loss) {
    return std::isfinite(loss) ? loss : qQNaN();
}

} // namespace

LossPlot::LossPlot(QWidget* parent)
    : StepPlot(parent), training_(addGraph()), validation_(addGraph()), smoothed_(addGraph()), best_(addGraph()) {
    as_markers(*best_, tr("best checkpoint"), {QCPScatterStyle::ssCircle, QPen(colors::green, 2.5), Qt::NoBrush, 15});
    best_->setObjectName("best");
    yAxis->setLabel(tr("loss"));
    setAccessibleName(tr("Loss"));
    smoothed_->setName(tr("smoothed"));
    offer_smoothing([this](double weight) { smooth(weight); });
    smooth(0);
}

void LossPlot::add(std::span<const RunEvent> events) {
    for (const RunEvent& event : events) {
        if (const auto* step = std::get_if<StepEvent>(&event)) {
            training_->addData(static_cast<double>(step->step), finite_or_gap(step->loss));
            if (weight_ > 0) {
                smoothed_->addData(static_cast<double>(step->step), smoother_.add(step->loss));
            }
        } else if (const auto* validation = std::get_if<EvalEvent>(&event)) {
            validation_->addData(static_cast<double>(validation->step), finite_or_gap(validation->loss));
        }
    }
    restyle();
    refresh_soon();
}

void LossPlot::set_emulated(bool is_emulated) {
    is_emulated_ = is_emulated;
    restyle();
    refresh_soon();
}

void LossPlot::mark_best(std::optional<EvalEvent> checkpoint) {
    best_->data()->clear();
    if (checkpoint) {
        best_->addData(static_cast<double>(checkpoint->step), finite_or_gap(checkpoint->loss));
    }
    refresh_soon();
}

void LossPlot::clear() {
    smoother_ = Smoother(weight_);
    StepPlot::clear();
}

void LossPlot::smooth(double weight) {
    weight_ = weight;
    smoother_ = Smoother(weight);
    smoothed_->data()->clear();
    if (weight > 0) {
        for (const QCPGraphData& point : *training_->data()) {
            smoothed_->addData(point.key, smoother_.add(point.value));
        }
    }
    restyle();
}

/// Marks and dots say nothing on a long curve, and are slow to draw there.
void LossPlot::restyle() {
    constexpr int most_marks = 100;
    const Basis basis = is_emulated_ ? Basis::Emulated : Basis::Measured;
    const auto style = [&](QCPGraph& graph, QColor color, double size) {
        const bool is_short = graph.dataCount() <= most_marks;
        graph.setPen(line_for(is_short ? basis : Basis::Measured, color, is_short ? 1.5 : 1));
        graph.setScatterStyle(is_short ? marker_for(basis, color, size) : QCPScatterStyle());
        graph.setAntialiased(graph.dataCount() < 50 * most_marks);
    };
    const QColor own = is_emulated_ ? colors::purple : colors::blue;
    style(*training_, weight_ > 0 ? blend(own, colors::grey, 0.7) : own, 4);
    style(*validation_, colors::vermilion, 7);
    smoothed_->setPen(QPen(own, smoothed_->dataCount() < 50 * most_marks ? 2 : 1));
    training_->setName(Words::emulated(tr("training loss"), is_emulated_));
    validation_->setName(Words::emulated(tr("validation loss"), is_emulated_));
}

} // namespace vernier::views
