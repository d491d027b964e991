#pragma once

#include "engine/results/events.h"
#include "views/step_plot.h"

namespace vernier::views {

/// The loss scale against the step, with the steps that were skipped or flagged.
class ScalePlot : public StepPlot {
    Q_OBJECT

public:
    explicit ScalePlot(QWidget* parent = nullptr);

    void add(const StepEvent& event);

private:
    void fit_values() override;

    QCPGraph* scale_;
    QCPGraph* overflows_;
    QCPGraph* outliers_;
};

} // namespace vernier::views
