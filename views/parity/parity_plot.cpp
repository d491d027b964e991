#include "views/parity/parity_plot.h"

#include "views/colors.h"
#include "views/plot_style.h"
#include "views/qt_string.h"

#include <cmath>

namespace vernier::views {
namespace {

/// A logarithmic axis has no place for zero or for what is not finite, so those stand at its ends.
constexpr double foot = 1e-8;
constexpr double top = 10;

double plotted(double error) {
    return std::isfinite(error) ? std::clamp(error, foot, top) : top;
}

/// "model.layers.3" is "3".
QString short_name(const std::string& name) {
    return qt(name).section('.', -1);
}

} // namespace

ParityPlot::ParityPlot(QWidget* parent)
    : Plot(parent), tolerance_(addGraph()), agreeing_(addGraph()), departing_(addGraph()) {
    tolerance_->setName(tr("≈ tolerance"));
    tolerance_->setPen(line_for(Basis::Predicted, colors::grey, 1.5));
    tolerance_->setLineStyle(QCPGraph::lsStepCenter);
    as_markers(*agreeing_, tr("agrees"), {QCPScatterStyle::ssDisc, colors::blue, 8});
    as_markers(*departing_, tr("departs"), {QCPScatterStyle::ssCross, QPen(colors::vermilion, 2.5), Qt::NoBrush, 11});
    xAxis->setLabel(tr("layer"));
    xAxis->setTickLabelRotation(45);
    yAxis->setLabel(tr("relative error"));
    make_logarithmic(*yAxis, 10);
    yAxis->setRange(foot / 2, 2 * top);
    legend->setVisible(true);
    setAccessibleName(tr("The error of each layer"));
    set_layers({});
}

void ParityPlot::set_layers(const std::vector<LayerParity>& layers) {
    for (QCPGraph* graph : {tolerance_, agreeing_, departing_}) {
        graph->data()->clear();
    }
    constexpr Index most_labels = 48;
    const Index count = std::ssize(layers);
    const auto names = QSharedPointer<QCPAxisTickerText>::create();
    for (Index i = 0; i < count; ++i) {
        const auto x = static_cast<double>(i);
        tolerance_->addData(x, plotted(layers[i].tolerance));
        (layers[i].passed() ? agreeing_ : departing_)->addData(x, plotted(layers[i].error));
        if (i % ceil_div(count, most_labels) == 0) {
            names->addTick(x, short_name(layers[i].name));
        }
    }
    xAxis->setTicker(names);
    xAxis->setRange(-0.5, static_cast<double>(std::max<Index>(count, 1)) - 0.5);
    settle();
}

} // namespace vernier::views
