#pragma once

#include "engine/runtime/plan.h"
#include "views/document/focus.h"
#include "views/plotting.h"

namespace vernier::views {

/// The first step of each phase that a plan has, and then its end.
std::vector<Index> phase_starts(const Plan& plan);

/// One arena of a plan on a pair of axes: a rectangle for each slot, its steps across and its bytes upward.
/// QCustomPlot owns it, as it does every plottable.
class ArenaPlot : public QCPAbstractPlottable {
public:
    ArenaPlot(QCPAxisRect& axes, Arena arena);

    /// Chooses the unit of the offset axis, which then shows this many bytes.
    void set_plan(PlanPtr plan, Index bytes);
    /// Outlines the slots of what is picked.
    void mark(const Pick& pick);
    [[nodiscard]] const std::vector<const Slot*>& marked() const { return marked_; }
    void set_cursor(Index step) { cursor_ = step; }
    [[nodiscard]] Index cursor() const { return cursor_; }
    /// In pixels.
    [[nodiscard]] QRectF rectangle(const Slot& slot) const;
    [[nodiscard]] const Slot* slot_at(const QPointF& pixel) const;
    [[nodiscard]] const char* unit_name() const;

    [[nodiscard]] double selectTest(const QPointF& /*pixel*/, bool /*only_selectable*/,
                                    QVariant* /*details*/) const override {
        return -1;
    }
    [[nodiscard]] QCPRange getKeyRange(bool& found, QCP::SignDomain domain) const override;
    [[nodiscard]] QCPRange getValueRange(bool& found, QCP::SignDomain domain, const QCPRange& keys) const override;

protected:
    void draw(QCPPainter* painter) override;
    void drawLegendIcon(QCPPainter* /*painter*/, const QRectF& /*rect*/) const override {}

private:
    [[nodiscard]] double in_units(Index bytes) const;
    void draw_slots(QCPPainter& painter) const;
    void draw_marks(QCPPainter& painter) const;

    Arena arena_;
    PlanPtr plan_;
    std::vector<const Slot*> slots_;
    std::vector<const Slot*> marked_;
    std::vector<Index> phase_starts_;
    Index shown_bytes_ = 0;
    Index cursor_ = 0;
    std::size_t unit_ = 0; ///< The power of 1024.
};

} // namespace vernier::views
