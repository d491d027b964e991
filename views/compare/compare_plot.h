#pragma once

#include "engine/results/run_summary.h"
#include "views/step_plot.h"

namespace vernier::views {

/// One quantity of several runs against the step. A long run has a point for each stretch of steps, at their mean.
class ComparePlot : public StepPlot {
    Q_OBJECT

public:
    enum class Quantity : std::uint8_t { Loss, ValidationLoss, GradientNorm, LearningRate, Speed };

    explicit ComparePlot(QWidget* parent = nullptr);

    /// In the order of Quantity.
    [[nodiscard]] static QStringList quantity_names();
    void show_runs(std::vector<RunSummary> runs, Quantity quantity);

private:
    void draw_runs();
    void leave_out_explosions();
    void add_points(QCPGraph& graph, const RunSummary& run) const;

    std::vector<RunSummary> runs_;
    Quantity quantity_ = Quantity::Loss;
    double weight_ = 0;
};

} // namespace vernier::views
