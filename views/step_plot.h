#pragma once

#include "views/plot.h"

namespace vernier::views {

/// A plot against a run's steps. It follows the run until the user zooms or drags, and again after a double click.
class StepPlot : public Plot {
    Q_OBJECT

public:
    virtual void clear();
    void show_all() override;

protected:
    explicit StepPlot(QWidget* parent);

    /// A small model takes hundreds of steps a second, and drawing each would take the cores from it.
    void refresh_soon();
    /// Adds a choice of smoothing to the menu. The weight is a Smoother's.
    void offer_smoothing(const std::function<void(double weight)>& apply);
    void showEvent(QShowEvent* event) override;

private:
    /// Sets the range of the vertical axis.
    virtual void fit_values();
    void refresh();

    QTimer refresh_timer_;
};

} // namespace vernier::views
