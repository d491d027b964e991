#pragma once

#include "engine/cost/roofline.h"
#include "views/plot.h"

namespace vernier::views {

/// The bandwidth of each sweep against its working set, under the levels that were fitted to them.
class BandwidthPlot : public Plot {
    Q_OBJECT

public:
    explicit BandwidthPlot(QWidget* parent = nullptr);

    void set_calibration(const Calibration& calibration, const Roofline& roofline);

private:
    void draw_levels(const Roofline& roofline);
};

} // namespace vernier::views
