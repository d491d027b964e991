#include "views/memory/arenas_plot.h"

#include "engine/core/units.h"
#include "engine/formats/report/csv.h"
#include "views/plot_style.h"
#include "views/qt_string.h"
#include "views/words.h"

namespace vernier::views {

ArenasPlot::ArenasPlot(QWidget* parent) : Plot(parent) {
    setAutoAddPlottableToLegend(false);
    setAccessibleName(tr("Arenas"));
    set_plan(nullptr);
}

/// An arena that the plan leaves empty gets no room. The activations come and go, so they get the most.
void ArenasPlot::set_plan(PlanPtr plan) {
    plan_ = std::move(plan);
    clearPlottables();
    plotLayout()->clear();
    arenas_.clear();
    if (plan_) {
        auto* top = new QCPLayoutGrid;
        auto* bottom = new QCPLayoutGrid;
        plotLayout()->addElement(0, 0, top);
        plotLayout()->addElement(1, 0, bottom);
        plotLayout()->setRowStretchFactors({3, 2});
        for (const Arena arena : all_arenas) {
            if (plan_->arenas[arena].bytes > 0) {
                add_arena(arena, arena == Arena::Activations ? *top : *bottom);
            }
        }
    }
    apply_palette(*this);
    settle();
}

void ArenasPlot::add_arena(Arena arena, QCPLayoutGrid& row) {
    auto* axes = new QCPAxisRect(this);
    axes->axis(QCPAxis::atBottom)->setLabel(tr("step of the plan"));
    for (QCPAxis* axis : axes->axes()) {
        axis->setLayer("axes");
        axis->grid()->setLayer("grid");
        axis->ticker()->setTickCount(arena == Arena::Activations ? 5 : 2);
    }
    auto* title = new QCPTextElement(this, title_of(arena), font());
    title->setMargins({0, 6, 0, 0});
    const int column = row.columnCount();
    row.addElement(0, column, title);
    row.addElement(1, column, axes);
    row.setRowSpacing(0);
    ArenaPlot& plot = *arenas_.emplace_back(new ArenaPlot(*axes, arena));
    plot.set_plan(plan_);
    plot.valueAxis()->setLabel(tr("offset (%1)").arg(plot.unit_name()));
}

QString ArenasPlot::title_of(Arena arena) const {
    const ArenaLayout& layout = plan_->arenas[arena];
    const QString title = tr("%1: %2").arg(Words::of(arena), qt(format_bytes(layout.bytes)));
    return arena != Arena::Activations ? title
                                       : tr("%1, of which %2 is live at step %3 (predicted)")
                                             .arg(title, qt(format_bytes(layout.live_peak_bytes)))
                                             .arg(layout.peak_step);
}

void ArenasPlot::mark(const Pick& pick) {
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
