#include "views/data/data_lengths.h"

#include "views/colors.h"
#include "views/plot_style.h"

namespace vernier::views {

DataLengths::DataLengths(QWidget* parent)
    : Plot(parent), kept_(new QCPBars(xAxis, yAxis)), truncated_(new QCPBars(xAxis, yAxis)), limit_(addGraph()) {
    kept_->setName(tr("whole"));
    kept_->setPen(Qt::NoPen);
    kept_->setBrush(colors::blue);
    truncated_->setName(tr("longer than a row"));
    truncated_->setPen(Qt::NoPen);
    truncated_->setBrush(colors::vermilion);
    limit_->setPen(QPen(colors::grey, 2));
    limit_->setLineStyle(QCPGraph::lsImpulse);
    xAxis->setLabel(tr("tokens in a record"));
    yAxis->setLabel(tr("records"));
    tick_whole_numbers(*xAxis);
    tick_whole_numbers(*yAxis);
    setAccessibleName(tr("Histogram of the records' lengths"));
    show_lengths({}, 0);
}

void DataLengths::show_lengths(const RowStats& stats, Index row_tokens) {
    constexpr Index most_bars = 50;
    const Index longest = std::max({stats.length_at(1), row_tokens, Index{1}});
    const Index width = ceil_div(longest, most_bars);
    // One bar ends at the limit, so that none holds both whole and truncated records.
    std::map<Index, Index> by_upper_edge;
    for (const auto& [length, count] : stats.lengths) {
        by_upper_edge[row_tokens + round_up(length - row_tokens, width)] += count;
    }
    for (QCPBars* bars : {kept_, truncated_}) {
        bars->data()->clear();
        bars->setWidth(0.9 * static_cast<double>(width));
    }
    Index highest = 1;
    for (const auto& [edge, count] : by_upper_edge) {
        (edge > row_tokens ? truncated_ : kept_)
            ->addData(static_cast<double>(2 * edge - width + 1) / 2, static_cast<double>(count));
        highest = std::max(highest, count);
    }
    xAxis->setRange(0, static_cast<double>(longest + 2 * width));
    yAxis->setRange(0, 1.1 * static_cast<double>(highest));
    limit_->setData({static_cast<double>(row_tokens) + 0.5}, {yAxis->range().upper});
    limit_->setName(tr("sequence length, %L1").arg(row_tokens));
    limit_->setVisible(stats.rows > 0);
    legend->setVisible(stats.rows > 0);
    settle();
}

} // namespace vernier::views
