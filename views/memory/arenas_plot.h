#pragma once

#include "views/memory/arena_plot.h"
#include "views/plot.h"

namespace vernier::views {

/// All of a plan's arenas, side by side, under one time cursor.
class ArenasPlot : public Plot {
    Q_OBJECT

public:
    explicit ArenasPlot(QWidget* parent = nullptr);

    /// Null clears it.
    void set_plan(PlanPtr plan);
    /// Whether they share one scale of bytes, as they do at first.
    void set_in_proportion(bool on);
    void mark(const Pick& pick);
    void set_cursor(Index step);

    [[nodiscard]] const Slot* slot_at(QPointF pixel) const;
    /// None outside the axes.
    [[nodiscard]] std::optional<Index> step_at(QPointF pixel) const;
    [[nodiscard]] QString describe_at(QPointF pixel) const override;
    /// A row for each slot.
    [[nodiscard]] std::string csv() const override;

private:
    void add_arena(Arena arena, QCPMarginGroup& margins);
    void label_phases(QCPAxis& axis) const;
    [[nodiscard]] QString title_of(Arena arena) const;

    PlanPtr plan_;
    Pick pick_;
    bool is_in_proportion_ = true;
    std::vector<ArenaPlot*> arenas_;
};

} // namespace vernier::views
