#include "views/roofline/roofline_plots.h"

#include "engine/core/rates.h"
#include "engine/core/units.h"
#include "views/style.h"

#include <cmath>

namespace vernier::views {
namespace {

constexpr double giga = 1e9;
// FLOPs a byte. The roofs reach at least this far.
constexpr double least_intensity = 1.0 / 16;
constexpr double most_intensity = 1024;

class BytesTicker : public QCPAxisTickerLog {
public:
    BytesTicker() { setLogBase(8); }

protected:
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return qt(format_bytes(static_cast<Index>(tick)));
    }
};

void place_legend(QCustomPlot& plot, Qt::Alignment corner) {
    plot.axisRect()->insetLayout()->setInsetAlignment(0, corner);
}

/// The legend names what is drawn, and no more.
void list_graphs(QCustomPlot& plot) {
    plot.legend->clearItems();
    for (int i = 0; i < plot.graphCount(); ++i) {
        if (QCPGraph* graph = plot.graph(i); graph->dataCount() > 0 && !graph->name().isEmpty()) {
            graph->addToLegend();
        }
    }
    plot.legend->setVisible(plot.legend->itemCount() > 0);
}

void fit_to_data(QCPAxis& axis, double room_below, double room_above) {
    axis.setRange(1, 1000);
    axis.rescale();
    axis.setRange(axis.range().lower / room_below, axis.range().upper * room_above);
}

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

} // namespace

void make_bytes(QCPAxis& axis) {
    axis.setScaleType(QCPAxis::stLogarithmic);
    axis.setTicker(QSharedPointer<BytesTicker>::create());
}

BandwidthPlot::BandwidthPlot(QWidget* parent) : Plot(parent) {
    xAxis->setLabel(tr("working set"));
    make_bytes(*xAxis);
    yAxis->setLabel(tr("GB/s (measured)"));
    make_logarithmic(*yAxis, 2);
    setAccessibleName(tr("Bandwidth against working set"));
    place_legend(*this, Qt::AlignBottom | Qt::AlignLeft);
    set_calibration({}, {});
}

void BandwidthPlot::set_calibration(const Calibration& calibration, const Roofline& roofline) {
    clearGraphs();
    clearItems();
    std::map<std::string, QCPGraph*> sweeps;
    for (const CalibrationRow& row : calibration.rows) {
        if (!row.constrains_memory()) {
            continue;
        }
        QCPGraph*& sweep = sweeps[row.kernel];
        if (sweep == nullptr) {
            sweep = addGraph();
            as_markers(*sweep, qt(row.kernel), {QCPScatterStyle::ssDisc, series_color(sweeps.size() - 1), 5});
        }
        sweep->addData(static_cast<double>(row.working_set), row.bytes_per_second() / giga);
    }
    fit_to_data(*xAxis, 1.5, 1.5);
    draw_levels(roofline);
    fit_to_data(*yAxis, 1.5, 2);
    list_graphs(*this);
    settle();
}

void BandwidthPlot::draw_levels(const Roofline& roofline) {
    QCPGraph* steps = addGraph();
    steps->setObjectName("levels");
    steps->setName(tr("fitted levels"));
    steps->setPen(QPen(colors::grey, 1.5));
    double from = xAxis->range().lower;
    for (const MemoryLevel& level : roofline.levels) {
        const double to = level.bytes ? static_cast<double>(*level.bytes) : xAxis->range().upper;
        if (level.bandwidth) {
            const double rate = level.bandwidth->value / giga;
            steps->addData({from, to}, {rate, rate}, true);
            auto* label = new QCPItemText(this);
            label->setText(qt(level.name + '\n' + format_bandwidth(level.bandwidth->value)));
            label->setFont(legend->font());
            label->setColor(palette().color(QPalette::Text));
            label->setPositionAlignment(Qt::AlignBottom | Qt::AlignHCenter);
            label->position->setCoords(std::sqrt(from * to), rate);
        }
        from = std::nextafter(to, HUGE_VAL); // A graph orders its points by key.
    }
}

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
            const QString name = qt(input_name(type));
            add_roof(roof.native ? name : tr("%1 (emulated)").arg(name),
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
    is_moved() ? replot() : refresh();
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
