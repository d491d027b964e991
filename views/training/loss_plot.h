#pragma once

#include "engine/results/events.h"
#include "views/smoothing.h"
#include "views/step_plot.h"

namespace vernier::views {

/// The training and validation losses against the step.
class LossPlot : public StepPlot {
    Q_OBJECT

public:
    explicit LossPlot(QWidget* parent = nullptr);

    void add(std::span<const RunEvent> events);
    /// Whether the device only emulates the run's arithmetic.
    void set_emulated(bool is_emulated);
    void mark_best(std::optional<EvalEvent> checkpoint);
    void clear() override;

private:
    void smooth(double weight);
    void restyle();

    QCPGraph* training_;
    QCPGraph* validation_;
    QCPGraph* smoothed_;
    QCPGraph* best_;
    double weight_ = 0;
    Smoother smoother_;
    bool is_emulated_ = false;
};

} // namespace vernier::views
