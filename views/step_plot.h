#pragma once

#include "views/plotting.h"

namespace vernier::views {

/// A plot against a run's steps. It follows the run until the user zooms or drags, and again after a double click.
class StepPlot : public QCustomPlot {
    Q_OBJECT

public:
    void clear();

protected:
    explicit StepPlot(QWidget* parent);

    /// A small model takes hundreds of steps a second, and drawing each would take the cores from it.
    void refresh_soon();

private:
    /// Sets the range of the vertical axis.
    virtual void fit_values() = 0;
    void refresh();

    QTimer refresh_timer_;
    bool following_ = true;
};

} // namespace vernier::views
