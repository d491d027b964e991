#include "views/roofline/bandwidth_plot.h"

#include "engine/core/units.h"
#include "views/colors.h"
#include "views/plot_style.h"
#include "views/qt_string.h"

#include <cmath>
#include <map>

namespace vernier::views {
namespace {} // namespace

BandwidthPlot::BandwidthPlot(QWidget* parent) : Plot(parent) {
    xAxis->setLabel(tr("working set"));
    make_bytes(*xAxis);
    yAxis->setLabel(tr("GB/s"));
    make_logarithmic(*yAxis, 2);
    setAccessibleName(tr("Bandwidth against working set"));
    legend->setVisible(true);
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

} // namespace vernier::views
