#pragma once

#include "engine/results/events.h"
#include "views/step_plot.h"

namespace vernier::views {

/// The rewards of the chosen and the rejected answers against the step: lines for the steps, and dots for the
/// validation rows.
class RewardPlot : public StepPlot {
    Q_OBJECT

public:
    explicit RewardPlot(QWidget* parent = nullptr);

    void add(std::span<const RunEvent> events);

private:
    struct Curve {
        std::string_view metric;
        QCPGraph* steps;
        QCPGraph* validation;
    };

    std::vector<Curve> curves_;
};

} // namespace vernier::views
