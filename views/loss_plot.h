#pragma once

#include "engine/jobs/events.h"
#include "views/step_plot.h"

namespace vernier::views {

/// The training and held-out losses against the step.
class LossPlot : public StepPlot {
    Q_OBJECT

public:
    explicit LossPlot(QWidget* parent = nullptr);

    void add(const RunEvent& event);

private:
    void fit_values() override;

    QCPGraph* training_;
    QCPGraph* held_out_;
};

} // namespace vernier::views
