#include "views/compare/compare_plot.h"

#include "views/colors.h"
#include "views/plot_style.h"
#include "views/qt_string.h"
#include "views/smoothing.h"
#include "views/words.h"

#include <cmath>

namespace vernier::views {

ComparePlot::ComparePlot(QWidget* parent) : StepPlot(parent) {
    setAccessibleName(tr("The runs' curves"));
    offer_smoothing([this](double weight) {
        weight_ = weight;
        draw_runs();
    });
}

QStringList ComparePlot::quantity_names() {
    return {tr("Training loss"), tr("Validation loss"), tr("Gradient norm"), tr("Learning rate"), tr("Speed")};
}

void ComparePlot::show_runs(std::vector<RunSummary> runs, Quantity quantity) {
    runs_ = std::move(runs);
    quantity_ = quantity;
    const QString loss = tr("loss");
    yAxis->setLabel(
        QStringList{loss, loss, tr("norm"), tr("learning rate"), tr("tokens/s")}.at(static_cast<int>(quantity)));
    draw_runs();
    show_all();
    if (quantity == Quantity::Loss || quantity == Quantity::ValidationLoss) {
        leave_out_explosions();
    }
}

/// One run whose loss shoots up would flatten all the others.
void ComparePlot::leave_out_explosions() {
    double start = 0;
    for (const RunSummary& run : runs_) {
        start = run.stretches.empty() ? start : std::fmax(start, run.stretches.front().loss.least);
    }
    if (runs_.size() > 1 && start > 0 && yAxis->range().upper > 3 * start && yAxis->scaleType() == QCPAxis::stLinear) {
        yAxis->setRange(0, 2 * start);
        replot(rpQueuedReplot);
    }
}

void ComparePlot::draw_runs() {
    clearGraphs();
    for (std::size_t i = 0; i < runs_.size(); ++i) {
        const Basis basis = runs_[i].result.emulated ? Basis::Emulated : Basis::Measured;
        QCPGraph& graph = *addGraph();
        graph.setName(Words::emulated(qt(runs_[i].name), basis == Basis::Emulated));
        graph.setPen(line_for(basis, series_color(i), 2));
        add_points(graph, runs_[i]);
        graph.setScatterStyle(graph.dataCount() <= 30 ? marker_for(basis, series_color(i), 6) : QCPScatterStyle());
    }
    legend->setVisible(!runs_.empty());
}

void ComparePlot::add_points(QCPGraph& graph, const RunSummary& run) const {
    Smoother smoother(weight_);
    if (quantity_ == Quantity::ValidationLoss) {
        for (const EvalEvent& event : run.validation) {
            graph.addData(static_cast<double>(event.step), smoother.add(event.loss));
        }
        return;
    }
    constexpr std::array members{&Stretch::loss, &Stretch::loss, &Stretch::grad_norm, &Stretch::lr,
                                 &Stretch::tokens_per_second};
    for (const Stretch& stretch : run.stretches) {
        graph.addData(static_cast<double>(stretch.first_step + stretch.last_step) / 2,
                      smoother.add((stretch.*members.at(static_cast<std::size_t>(quantity_))).mean));
    }
}

} // namespace vernier::views
