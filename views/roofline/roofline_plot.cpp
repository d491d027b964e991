#include "views/roofline/roofline_plot.h"

#include "engine/core/units.h"
#include "views/colors.h"
#include "views/plot_style.h"
#include "views/qt_string.h"

#include <cmath>

namespace vernier::views {
namespace {

// FLOPs a byte. The roofs reach at least this far.
constexpr double least_intensity = 1.0 / 16;
constexpr double most_intensity = 1024;

void add_point(QCPGraph& graph, const ProfileRow& row) {
    if (row.cost.flops > 0 && row.cost.bytes > 0 && row.seconds > 0) {
        graph.addData(row.cost.flops / row.cost.bytes, row.cost.flops / row.seconds / giga);
    }
}

/// Ops on a few scalars lie far below the rest, and would squeeze them into a corner.
std::vector<ProfileRow> worth_a_point(std::vector<ProfileRow> rows) {
    double seconds = 0;
    for (const ProfileRow& row : rows) {
        seconds += row.seconds;
    }
    std::erase_if(rows, [&](const ProfileRow& row) { return row.seconds < seconds / 1000; });
    return rows;
}

QString name_of_roof(DType type, const ComputeRoof& roof) {
    const QString name = qt(input_name(type));
    if (!roof.native) {
        return RooflinePlot::tr("%1 (emulated)").arg(name);
    }
    return roof.unit.empty() ? name : RooflinePlot::tr("%1 on %2").arg(name, qt(roof.unit));
}

} // namespace

RooflinePlot::RooflinePlot(QWidget* parent)
    : Plot(parent), before_(addGraph()), native_(addGraph()), emulated_(addGraph()), marked_(addGraph()) {
    as_markers(*before_, tr("before (measured)"), marker_for(Basis::Measured, colors::grey, 5));
    as_markers(*native_, tr("this step (measured)"), marker_for(Basis::Measured, colors::blue, 7));
    as_markers(*emulated_, tr("this step (measured, emulated)"), marker_for(Basis::Emulated, colors::purple, 7));
    as_markers(*marked_, {}, {QCPScatterStyle::ssCircle, QPen(colors::marked, 2.5), Qt::NoBrush, 16});
    native_->setObjectName("points");
    marked_->setObjectName("marked");
    xAxis->setLabel(tr("FLOPs a byte (predicted)"));
    yAxis->setLabel(tr("GFLOP/s (measured)"));
    make_logarithmic(*xAxis, 10);
    make_logarithmic(*yAxis, 10);
    setAccessibleName(tr("The roofline"));
    place_legend(*this, Qt::AlignBottom | Qt::AlignRight);
    refresh();
}

QCPGraph* RooflinePlot::add_roof(const QString& name, const QPen& pen) {
    QCPGraph* roof = roofs_.emplace_back(addGraph());
    roof->setName(name);
    roof->setPen(pen);
    return roof;
}

void RooflinePlot::set_roofline(const Roofline& roofline) {
    for (QCPGraph* roof : std::exchange(roofs_, {})) {
        removeGraph(roof);
    }
    double widest = 0;
    for (const MemoryLevel& level : roofline.levels) {
        widest = std::max(widest, level.bandwidth ? level.bandwidth->value / giga : 0);
    }
    double highest = 0;
    for (const auto& [type, roof] : roofline.compute) {
        if (roof.flops) {
            const double rate = roof.flops->value / giga;
            highest = std::max(highest, rate);
            add_roof(name_of_roof(type, roof),
                     line_for(roof.native ? Basis::Measured : Basis::Emulated, color_of(type), 2))
                ->setData({widest > 0 ? rate / widest : least_intensity, most_intensity}, {rate, rate});
        }
    }
    for (std::size_t i = 0; i < roofline.levels.size(); ++i) {
        if (const MemoryLevel& level = roofline.levels[i]; level.bandwidth) {
            const double rate = level.bandwidth->value / giga;
            const double ridge = highest > 0 ? highest / rate : most_intensity;
            const double start = std::min(least_intensity, ridge / 2);
            add_roof(qt(level.name), level.bytes ? QPen(series_color(i), 1) : QPen(colors::vermilion, 2))
                ->setData({start, ridge}, {start * rate, ridge * rate});
        }
    }
    refresh();
}

void RooflinePlot::set_rows(const std::vector<ProfileRow>& rows, const std::vector<ProfileRow>& before) {
    for (QCPGraph* graph : {before_, native_, emulated_, marked_}) {
        graph->data()->clear();
    }
    rows_ = worth_a_point(rows);
    for (const ProfileRow& row : rows_) {
        add_point(row.emulated ? *emulated_ : *native_, row);
    }
    for (const ProfileRow& row : worth_a_point(before)) {
        add_point(*before_, row);
    }
    refresh();
}

void RooflinePlot::mark(const std::vector<ProfileRow>& rows) {
    marked_->data()->clear();
    for (const ProfileRow& row : rows) {
        add_point(*marked_, row);
    }
    if (is_moved()) {
        replot();
    } else {
        refresh();
    }
}

const ProfileRow* RooflinePlot::row_at(QPointF pixel) const {
    constexpr double reach = 10;
    const auto distance = [&](const ProfileRow& row) {
        const QPointF place =
            native_->coordsToPixels(row.cost.flops / row.cost.bytes, row.cost.flops / row.seconds / giga);
        return row.cost.flops > 0 ? QLineF(pixel, place).length() : HUGE_VAL;
    };
    const auto nearest = std::ranges::min_element(rows_, {}, distance);
    return nearest != rows_.end() && distance(*nearest) <= reach ? &*nearest : nullptr;
}

QString RooflinePlot::describe_at(QPointF pixel) const {
    const ProfileRow* row = row_at(pixel);
    return (row != nullptr ? qt(row->name()) + '\n' : QString()) + Plot::describe_at(pixel);
}

void RooflinePlot::refresh() {
    fit_to_data(*xAxis, 1.2, 1.2);
    fit_to_data(*yAxis, 1.5, 2);
    list_graphs(*this);
    settle();
}

} // namespace vernier::views
