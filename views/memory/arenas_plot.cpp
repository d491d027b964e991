#include "views/memory/arenas_plot.h"

#include "engine/core/units.h"
#include "engine/formats/report/csv.h"
#include "views/plot_style.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/words.h"

namespace vernier::views {

ArenasPlot::ArenasPlot(QWidget* parent) : Plot(parent) {
    setAccessibleName(tr("Arenas"));
    set_plan(nullptr);
}

/// An arena that the plan leaves empty gets no room. The activations come and go, so they get the most width.
void ArenasPlot::set_plan(PlanPtr plan) {
    plan_ = std::move(plan);
    clearPlottables();
    plotLayout()->clear();
    arenas_.clear();
    qDeleteAll(findChildren<QCPMarginGroup*>());
    auto* margins = new QCPMarginGroup(this);
    for (const Arena arena : all_arenas) {
        if (plan_ && plan_->arenas[arena].bytes > 0) {
            add_arena(arena, *margins);
        }
    }
    apply_palette(*this);
    settle();
}

void ArenasPlot::set_in_proportion(bool on) {
    is_in_proportion_ = on;
    const Index cursor = arenas_.empty() ? 0 : arenas_.front()->cursor();
    set_plan(PlanPtr(plan_));
    set_cursor(cursor);
    mark(pick_);
}

void ArenasPlot::add_arena(Arena arena, QCPMarginGroup& margins) {
    const bool is_wide = arena == Arena::Activations;
    const int column = plotLayout()->columnCount();
    auto* axes = new QCPAxisRect(this);
    axes->setMarginGroup(QCP::msTop | QCP::msBottom, &margins);
    axes->setMinimumMargins({space::tight, space::tight, space::tight, space::tight});
    axes->setMinimumSize(space::wide, 0);
    for (QCPAxis* axis : axes->axes()) {
        axis->setLayer("axes");
        axis->grid()->setLayer("grid");
    }
    auto* title = new QCPTextElement(this, title_of(arena), small_font(font()));
    title->setMargins({0, space::usual, 0, 0});
    plotLayout()->addElement(0, column, title);
    plotLayout()->addElement(1, column, axes);
    plotLayout()->setColumnStretchFactor(column, is_wide ? 6 : (column == 0 ? 1.6 : 1));
    plotLayout()->setRowSpacing(0);

    Index largest = 0;
    for (const Arena each : all_arenas) {
        largest = std::max(largest, is_in_proportion_ || each == arena ? plan_->arenas[each].bytes : 0);
    }
    ArenaPlot& plot = *arenas_.emplace_back(new ArenaPlot(*axes, arena));
    plot.set_plan(plan_, largest);
    const bool has_scale = column == 0 || !is_in_proportion_;
    plot.valueAxis()->setTickLabels(has_scale);
    plot.valueAxis()->setLabel(has_scale ? plot.unit_name() : "");
    plot.keyAxis()->setTickLabels(is_wide);
    plot.keyAxis()->setTickLength(0);
    plot.keyAxis()->grid()->setVisible(false);
    label_phases(*plot.keyAxis());
}

void ArenasPlot::label_phases(QCPAxis& axis) const {
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const std::vector<Index> starts = phase_starts(*plan_);
    for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
        ticker->addTick(static_cast<double>(starts[i] + starts[i + 1]) / 2,
                        Words::of(plan_->graph.nodes()[starts[i]].origin.phase));
    }
    axis.setTicker(ticker);
}

QString ArenasPlot::title_of(Arena arena) const {
    return Words::of(arena) + '\n' + Words::predicted(qt(format_bytes(plan_->arenas[arena].bytes)));
}

void ArenasPlot::mark(const Pick& pick) {
    pick_ = pick;
    for (ArenaPlot* arena : arenas_) {
        arena->mark(pick);
    }
    replot(rpQueuedReplot);
}

void ArenasPlot::set_cursor(Index step) {
    for (ArenaPlot* arena : arenas_) {
        arena->set_cursor(step);
    }
    replot(rpQueuedReplot);
}

const Slot* ArenasPlot::slot_at(QPointF pixel) const {
    for (const ArenaPlot* arena : arenas_) {
        if (const Slot* slot = arena->slot_at(pixel)) {
            return slot;
        }
    }
    return nullptr;
}

std::optional<Index> ArenasPlot::step_at(QPointF pixel) const {
    const QCPAxisRect* axes = axisRectAt(pixel);
    if (axes == nullptr || !axes->rect().contains(pixel.toPoint())) {
        return std::nullopt;
    }
    return static_cast<Index>(axes->axis(QCPAxis::atBottom)->pixelToCoord(pixel.x()));
}

QString ArenasPlot::describe_at(QPointF pixel) const {
    const Slot* slot = slot_at(pixel);
    if (slot == nullptr) {
        return {};
    }
    QStringList lines{qt(plan_->name_of(*slot))};
    if (!slot->values.empty()) {
        lines[0] += "  " + qt(to_string(plan_->graph[slot->values.front()].type));
    }
    lines << tr("%1 at offset %2, from step %3 to %4")
                 .arg(qt(format_bytes(slot->bytes)), qt(format_count(slot->offset)))
                 .arg(slot->first_step)
                 .arg(slot->last_step);
    if (slot->values.size() > 1) {
        lines << tr("Reused in place by %n more tensor(s), the last being %1", nullptr,
                    static_cast<int>(slot->values.size() - 1))
                     .arg(qt(plan_->graph[slot->values.back()].name));
    }
    return lines.join('\n');
}

std::string ArenasPlot::csv() const {
    using namespace std::string_literals;
    std::string text = report::csv_line({"name"s, "arena"s, "offset"s, "bytes"s, "first_step"s, "last_step"s});
    for (const Slot& slot : plan_ ? std::span(plan_->slots) : std::span<const Slot>()) {
        text += report::csv_line({plan_->name_of(slot), std::string(name_of(slot.arena)), slot.offset, slot.bytes,
                                  slot.first_step, slot.last_step});
    }
    return text;
}

} // namespace vernier::views
