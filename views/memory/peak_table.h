#pragma once

#include "engine/runtime/plan.h"

#include <QTableWidget>

namespace vernier::views {

/// The activations that are live at one step of a plan, largest first.
class PeakTable : public QTableWidget {
    Q_OBJECT

public:
    explicit PeakTable(QWidget* parent = nullptr);

    /// A null plan clears it.
    void show_step(PlanPtr plan, Index step);
    /// One for each row.
    [[nodiscard]] const std::vector<const Slot*>& live() const { return live_; }

private:
    PlanPtr plan_;
    std::vector<const Slot*> live_;
};

} // namespace vernier::views
