#pragma once

#include "engine/runtime/plan.h"

#include <QTableWidget>

namespace vernier::views {

/// The activations that are live at one step of a plan, largest first. Those that differ only in their layer share a
/// row.
class PeakTable : public QTableWidget {
    Q_OBJECT

public:
    explicit PeakTable(QWidget* parent = nullptr);

    /// A null plan clears it.
    void show_step(PlanPtr plan, Index step);
    /// One for each row.
    [[nodiscard]] const std::vector<std::vector<const Slot*>>& groups() const { return groups_; }
    [[nodiscard]] const PlanPtr& plan() const { return plan_; }

private:
    PlanPtr plan_;
    std::vector<std::vector<const Slot*>> groups_;
};

} // namespace vernier::views
