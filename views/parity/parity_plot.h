#pragma once

#include "engine/results/parity.h"
#include "views/plot.h"

namespace vernier::views {

/// Each layer's error, beside its tolerance.
class ParityPlot : public Plot {
    Q_OBJECT

public:
    explicit ParityPlot(QWidget* parent = nullptr);

    void set_layers(const std::vector<LayerParity>& layers);

private:
    QCPGraph* tolerance_;
    QCPGraph* agreeing_;
    QCPGraph* departing_;
};

} // namespace vernier::views
