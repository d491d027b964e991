#pragma once

#include "engine/runtime/probes.h"
#include "views/plot.h"

namespace vernier::views {

/// One tensor's magnitudes, by power of two, against the limits of a format.
class HistogramPlot : public Plot {
    Q_OBJECT

public:
    explicit HistogramPlot(QWidget* parent = nullptr);

    /// `limits` need not be the tensor's own type: this also shows how it would fit in another. Null clears the plot.
    void show_tensor(const TensorNumerics* tensor, std::optional<DType> limits);

private:
    /// Shades the exponents from `from` to `to`, which may lie beyond the axis.
    void add_zone(double from, double to, QColor color, const QString& text, Qt::Alignment side);

    QCPBars* bars_;
    QCPBars* lost_; ///< What storing made zero or infinite, whose true magnitudes are not known.
};

} // namespace vernier::views
