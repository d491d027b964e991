#include "views/roofline/roofline_plot.h"

#include "engine/core/units.h"
#include "views/colors.h"
#include "views/plot_style.h"
#include "views/qt_string.h"
#include "views/words.h"

#include <cmath>
#include <ranges>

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
    const QString name = Words::emulated(qt(input_name(type)), !roof.native);
    return roof.unit.empty() ? name : RooflinePlot::tr("%1 on %2").arg(name, qt(roof.unit));
}

bool multiplies_in(const Profile& profile, DType type) {
    return std::ranges::any_of(profile.report.plan->graph.nodes(),
                               [&](const Node& node) { return node.arithmetic.input == type; });
}

/// Main memory and the caches that limit some op, each with its GB/s.
std::vector<std::pair<MemoryLevel, double>> levels_under(const Roofline& roofline,
                                                         const std::optional<Profile>& profile) {
    std::vector<std::pair<MemoryLevel, double>> levels;
    for (const MemoryLevel& level : roofline.levels) {
        if (level.bandwidth &&
            (!profile || !level.bytes || std::ranges::count(profile->ops, level.name, &ProfileRow::level) > 0)) {
            levels.emplace_back(level, level.bandwidth->value / giga);
        }
    }
    return levels;
}

constexpr std::array longest_colors{colors::orange, colors::green, colors::sky};

} // namespace

RooflinePlot::RooflinePlot(QWidget* parent)
    : Plot(parent),
      before_(addGraph()),
      native_(addGraph()),
      emulated_(addGraph()),
      longest_{addGraph(), addGraph(), addGraph()},
      marked_(addGraph()) {
    as_markers(*before_, tr("before"), marker_for(Basis::Measured, colors::grey, 5));
    as_markers(*native_, tr("this step"), marker_for(Basis::Measured, colors::blue, 4));
    as_markers(*emulated_, Words::emulated(tr("this step")), marker_for(Basis::Emulated, colors::purple, 7));
    as_markers(*marked_, {}, {QCPScatterStyle::ssCircle, QPen(colors::marked, 2.5), Qt::NoBrush, 16});
    native_->setObjectName("points");
    marked_->setObjectName("marked");
    xAxis->setLabel(Words::predicted(tr("FLOPs a byte")));
    yAxis->setLabel(tr("GFLOP/s"));
    make_logarithmic(*xAxis, 10);
    make_logarithmic(*yAxis, 10);
    setAccessibleName(tr("The roofline"));
    legend->setVisible(true);
    refresh();
}

QCPGraph* RooflinePlot::add_roof(const QString& name, const QPen& pen) {
    QCPGraph* roof = roofs_.emplace_back(addGraph());
    roof->setName(name);
    roof->setPen(pen);
    return roof;
}

void RooflinePlot::set_roofline(const Roofline& roofline, const std::optional<Profile>& profile) {
    for (QCPGraph* roof : std::exchange(roofs_, {})) {
        removeGraph(roof);
    }
    const std::vector<std::pair<MemoryLevel, double>> levels = levels_under(roofline, profile);
    const double widest = levels.empty() ? 0 : std::ranges::max(levels | std::views::values);
    double highest = 0;
    for (const auto& [type, roof] : roofline.compute) {
        if (roof.flops && (profile ? multiplies_in(*profile, type) : roof.native)) {
            const double rate = roof.flops->value / giga;
            highest = std::max(highest, rate);
            add_roof(name_of_roof(type, roof),
                     line_for(roof.native ? Basis::Measured : Basis::Emulated, color_of(type), 2))
                ->setData({widest > 0 ? rate / widest : least_intensity, most_intensity}, {rate, rate});
        }
    }
    for (std::size_t i = 0; const auto& [level, rate] : levels) {
        const double ridge = highest > 0 ? highest / rate : most_intensity;
        const double start = std::min(least_intensity, ridge / 2);
        add_roof(qt(level.name), level.bytes ? QPen(series_color(i++), 1) : QPen(colors::vermilion, 2))
            ->setData({start, ridge}, {start * rate, ridge * rate});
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
    size_points();
    refresh();
}

void RooflinePlot::size_points() {
    constexpr double largest_diameter = 34;
    clearItems();
    std::erase_if(rows_, [](const ProfileRow& row) { return row.cost.flops <= 0 || row.cost.bytes <= 0; });
    std::ranges::sort(rows_, std::greater(), &ProfileRow::seconds);
    for (QCPGraph* graph : longest_) {
        graph->data()->clear();
    }
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        const ProfileRow& row = rows_[i];
        QColor color = i < longest_.size() ? longest_colors.at(i) : colors::blue;
        if (i < longest_.size()) {
            const QString phase = row.op.empty() ? QString() : ", " + Words::of(row.phase);
            as_markers(*longest_.at(i), qt(row.name()).section(".*.", -1) + phase,
                       marker_for(Basis::Measured, color, 8));
            add_point(*longest_.at(i), row);
        }
        auto* disc = new QCPItemTracer(this);
        disc->setStyle(QCPItemTracer::tsCircle);
        disc->setLayer("grid");
        disc->setSize(largest_diameter * std::sqrt(row.seconds / rows_.front().seconds));
        disc->position->setCoords(row.cost.flops / row.cost.bytes, row.cost.flops / row.seconds / giga);
        disc->setPen(color);
        color.setAlphaF(0.3F);
        disc->setBrush(color);
    }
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
    settle();
}

} // namespace vernier::views
