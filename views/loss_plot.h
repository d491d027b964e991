#pragma once

#include "engine/jobs/events.h"
#include "views/plotting.h"

namespace vernier::views {

/// The training and held-out losses against the step. It follows the run until the user zooms or drags, and again
/// after a double click.
class LossPlot : public QCustomPlot {
    Q_OBJECT

public:
    explicit LossPlot(QWidget* parent = nullptr);

    void clear();
    void add(const RunEvent& event);

private:
    void refresh();

    QCPGraph* training_;
    QCPGraph* held_out_;
    QTimer refresh_timer_;
    bool following_ = true;
};

} // namespace vernier::views
