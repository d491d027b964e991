#include "views/memory/arena_plot.h"

#include "views/colors.h"
#include "views/memory/slot_kind.h"
#include "views/qt_string.h"
#include "views/theme.h"

#include <array>
#include <cmath>

namespace vernier::views {
namespace {

constexpr std::array unit_names{"B", "KiB", "MiB", "GiB", "TiB"};

} // namespace

std::vector<Index> phase_starts(const Plan& plan) {
    std::vector<Index> starts;
    std::optional<Phase> latest;
    for (Index step = 0; step < std::ssize(plan.steps); ++step) {
        // What is recomputed belongs to the phase that needs it.
        if (const Origin& origin = plan.graph.nodes()[step].origin; origin.phase > latest && !origin.recomputed) {
            starts.push_back(step);
            latest = origin.phase;
        }
    }
    starts.push_back(std::ssize(plan.steps));
    return starts;
}

ArenaPlot::ArenaPlot(QCPAxisRect& axes, Arena arena)
    : QCPAbstractPlottable(axes.axis(QCPAxis::atBottom), axes.axis(QCPAxis::atLeft)), arena_(arena) {
    setAntialiased(false);
}

void ArenaPlot::set_plan(PlanPtr plan, Index bytes) {
    plan_ = std::move(plan);
    shown_bytes_ = bytes;
    phase_starts_ = phase_starts(*plan_);
    slots_.clear();
    marked_.clear();
    for (const Slot& slot : plan_->slots) {
        if (slot.arena == arena_) {
            slots_.push_back(&slot);
        }
    }
    for (unit_ = 0; unit_ + 1 < unit_names.size() && in_units(bytes) > 4096;) {
        ++unit_;
    }
    rescaleAxes();
}

void ArenaPlot::mark(const Pick& pick) {
    marked_.clear();
    std::ranges::copy_if(slots_, std::back_inserter(marked_), [&](const Slot* slot) {
        return std::ranges::any_of(slot->values, [&](ValueId id) { return pick.holds(plan_->graph[id]); });
    });
}

const char* ArenaPlot::unit_name() const {
    return unit_names.at(unit_);
}

double ArenaPlot::in_units(Index bytes) const {
    return std::ldexp(static_cast<double>(bytes), -10 * static_cast<int>(unit_));
}

QRectF ArenaPlot::rectangle(const Slot& slot) const {
    return {coordsToPixels(static_cast<double>(slot.first_step), in_units(slot.offset + slot.bytes)),
            coordsToPixels(static_cast<double>(slot.last_step + 1), in_units(slot.offset))};
}

const Slot* ArenaPlot::slot_at(const QPointF& pixel) const {
    if (!clipRect().contains(pixel.toPoint())) {
        return nullptr;
    }
    // A slot may be thinner than a pixel, so one that is merely touched counts if none is hit.
    const Slot* touched = nullptr;
    for (const Slot* slot : slots_) {
        const QRectF area = rectangle(*slot);
        if (area.contains(pixel)) {
            return slot;
        }
        if (area.adjusted(-1, -1, 1, 1).contains(pixel)) {
            touched = slot;
        }
    }
    return touched;
}

QCPRange ArenaPlot::getKeyRange(bool& found, QCP::SignDomain /*domain*/) const {
    found = plan_ != nullptr;
    return {0, found ? static_cast<double>(plan_->steps.size()) : 0};
}

QCPRange ArenaPlot::getValueRange(bool& found, QCP::SignDomain /*domain*/, const QCPRange& /*keys*/) const {
    found = plan_ != nullptr;
    return {0, found ? 1.02 * std::max(1.0, in_units(shown_bytes_)) : 0};
}

void ArenaPlot::draw(QCPPainter* painter) {
    applyDefaultAntialiasingHint(painter);
    painter->setPen(theme().line);
    for (const Index start : phase_starts_) {
        const double x = keyAxis()->coordToPixel(static_cast<double>(start));
        painter->drawLine(QLineF(x, clipRect().top(), x, clipRect().bottom()));
    }
    draw_slots(*painter);
    draw_marks(*painter);
}

void ArenaPlot::draw_marks(QCPPainter& painter) const {
    const QColor ink = parentPlot()->palette().color(QPalette::Text);
    const double x = keyAxis()->coordToPixel(static_cast<double>(cursor_) + 0.5);
    painter.setPen(QPen(ink, 1, Qt::DotLine)); // A slot of one step, as the peak's often is, shows through.
    painter.drawLine(QLineF(x, clipRect().top(), x, clipRect().bottom()));
    painter.setBrush(Qt::NoBrush);
    for (const QPen& pen : {QPen(ink, 4), QPen(colors::marked, 2)}) { // The ink sets it off from a like colour.
        painter.setPen(pen);
        for (const Slot* slot : marked_) {
            const QRectF area = rectangle(*slot).adjusted(-1, -1, 1, 1).intersected(clipRect().adjusted(-3, -3, 3, 3));
            // One that is alone may be a speck, and gets a ring to be found by.
            if (marked_.size() == 1 && !area.isNull() && area.width() < 12 && area.height() < 12) {
                painter.drawEllipse(area.center(), 11, 11);
            }
            painter.drawRect(area);
        }
    }
}

void ArenaPlot::draw_slots(QCPPainter& painter) const {
    bool lighter = false; // Neighbours alternate, so that they show apart even when there is no room for an outline.
    for (const Slot* slot : slots_) {
        lighter = !lighter;
        QRectF area = rectangle(*slot).intersected(clipRect().adjusted(-2, -2, 2, 2));
        if (area.isNull()) {
            continue;
        }
        const QColor color = color_of(kind_of(*plan_, *slot));
        QColor fill = lighter ? color.lighter(125) : color;
        // A slot thinner than a pixel still shows, but faintly, or a scalar would look like megabytes.
        fill.setAlphaF(static_cast<float>(std::clamp(area.height(), 0.15, 1.0)));
        area.setSize(area.size().expandedTo({1, 1}));
        painter.fillRect(area, fill);
        if (area.width() > 4 && area.height() > 4) {
            painter.setPen(color.darker(140));
            painter.drawRect(area);
        }
        const QString name = area.height() > painter.fontMetrics().height() ? qt(plan_->name_of(*slot)) : QString();
        if (!name.isEmpty() && area.width() > painter.fontMetrics().horizontalAdvance(name)) {
            painter.setPen(qGray(color.rgb()) > 110 ? Qt::black : Qt::white);
            painter.drawText(area, Qt::AlignCenter, name);
        }
    }
}

} // namespace vernier::views
