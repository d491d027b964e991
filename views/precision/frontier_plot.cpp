#include "views/precision/frontier_plot.h"

#include "engine/core/units.h"
#include "views/colors.h"
#include "views/plot_style.h"
#include "views/words.h"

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
    as_markers(*current_, Words::predicted(tr("this policy")),
               {QCPScatterStyle::ssDiamond, QPen(colors::vermilion, 2), Qt::NoBrush, 14});
    limit_->setPen(QPen(colors::vermilion));
    make_logarithmic(*yAxis, 10);
    legend->setVisible(true);
    setAccessibleName(tr("Memory against error"));
    connect(this, &Plot::clicked, this, &FrontierPlot::choose_near);
    show_search({});
}

void FrontierPlot::clear_current() {
    current_->data()->clear();
    refresh();
}

void FrontierPlot::show_search(const SearchResult& result) {
    frontier_ = result.frontier;
    is_of_bits_ = result.is_of_bits;
    xAxis->setLabel(is_of_bits_ ? tr("size (MiB)") : tr("arenas (MiB)"));
    yAxis->setLabel(is_of_bits_ ? tr("KL divergence") : tr("error of the gradient"));
    current_->setName(is_of_bits_ ? tr("the winner") : Words::predicted(tr("this policy")));
    if (is_of_bits_) {
        current_->setData({in_mebibytes(result.winner.total_bytes)}, {plotted(result.winner.error)});
    }
    predicted_->data()->clear();
    measured_->data()->clear();
    for (const Candidate& each : frontier_) {
        (each.measured ? measured_ : predicted_)->addData(in_mebibytes(each.total_bytes), plotted(each.error));
    }
    limit_->setVisible(!frontier_.empty() && !is_of_bits_);
    limit_->point1->setCoords(0, plotted(result.max_error));
    limit_->point2->setCoords(1, plotted(result.max_error));
    refresh();
}

void FrontierPlot::set_current(Index total_bytes, double predicted_error) {
    if (!is_of_bits_) { // Then the axes are of other quantities.
        current_->setData({in_mebibytes(total_bytes)}, {plotted(predicted_error)});
        refresh();
    }
}

void FrontierPlot::refresh() {
    xAxis->setRange(0, 1);
    xAxis->rescale();
    xAxis->setRange(is_of_bits_ ? 0.95 * xAxis->range().lower : 0, 1.1 * xAxis->range().upper);
    yAxis->setRange(is_of_bits_ ? 1e-3 : least_error / 2, 1);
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
