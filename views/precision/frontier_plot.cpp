#include "views/precision/frontier_plot.h"

#include "engine/core/units.h"
#include "views/colors.h"
#include "views/plot_style.h"

#include <cmath>

namespace vernier::views {
namespace {

double in_mebibytes(Index bytes) {
    return static_cast<double>(bytes) / mebibyte;
}

/// A logarithmic axis has no place for fp32's error of zero, so that stands at its foot.
constexpr double least_error = 1e-5;

double plotted(double error) {
    return std::isfinite(error) ? std::max(error, least_error) : qQNaN();
}

} // namespace

FrontierPlot::FrontierPlot(QWidget* parent)
    : Plot(parent),
      predicted_(addGraph()),
      measured_(addGraph()),
      current_(addGraph()),
      limit_(new QCPItemStraightLine(this)) {
    as_markers(*predicted_, tr("predicted"), marker_for(Basis::Predicted, colors::grey, 6));
    as_markers(*measured_, tr("measured"), marker_for(Basis::Measured, colors::blue, 8));
    as_markers(*current_, tr("this policy (predicted)"),
               {QCPScatterStyle::ssDiamond, QPen(colors::vermilion, 2), Qt::NoBrush, 14});
    limit_->setPen(QPen(colors::vermilion));
    xAxis->setLabel(tr("arenas (MiB)"));
    yAxis->setLabel(tr("error of the gradient"));
    make_logarithmic(*yAxis, 10);
    legend->setVisible(true);
    place_legend(*this, Qt::AlignTop | Qt::AlignLeft);
    setAccessibleName(tr("Memory against error"));
    connect(this, &Plot::clicked, this, &FrontierPlot::choose_near);
    set_frontier({}, 0);
}

void FrontierPlot::clear_current() {
    current_->data()->clear();
    refresh();
}

void FrontierPlot::set_frontier(std::vector<Candidate> frontier, double max_error) {
    frontier_ = std::move(frontier);
    predicted_->data()->clear();
    measured_->data()->clear();
    for (const Candidate& each : frontier_) {
        (each.measured ? measured_ : predicted_)->addData(in_mebibytes(each.total_bytes), plotted(each.error));
    }
    limit_->setVisible(!frontier_.empty());
    limit_->point1->setCoords(0, plotted(max_error));
    limit_->point2->setCoords(1, plotted(max_error));
    refresh();
}

void FrontierPlot::set_current(Index total_bytes, double predicted_error) {
    current_->setData({in_mebibytes(total_bytes)}, {plotted(predicted_error)});
    refresh();
}

void FrontierPlot::refresh() {
    xAxis->setRange(0, 1);
    xAxis->rescale();
    xAxis->setRange(0, 1.1 * xAxis->range().upper);
    yAxis->setRange(least_error / 2, 1);
    for (const QCPGraph* graph : {predicted_, measured_, current_}) {
        graph->rescaleValueAxis(true);
    }
    settle();
}

void FrontierPlot::choose_near(QPointF position) {
    constexpr double reach = 10;
    const auto distance = [&](const Candidate& each) {
        return QLineF(position, measured_->coordsToPixels(in_mebibytes(each.total_bytes), plotted(each.error)))
            .length();
    };
    const auto nearest = std::ranges::min_element(frontier_, {}, distance);
    if (nearest != frontier_.end() && distance(*nearest) <= reach) {
        Q_EMIT chosen(nearest->policy);
    }
}

} // namespace vernier::views
