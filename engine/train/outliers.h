#pragma once

#include "engine/core/index.h"

#include <vector>

namespace vernier {

/// Judges a positive quantity against its last few values. It works on logarithms, because a loss or a gradient norm
/// varies by factors, and on the median and the median deviation, which the outliers themselves do not move. So they
/// stay in the window, and a lasting rise stops being one. Adding allocates nothing.
class OutlierWindow {
public:
    /// `threshold` is in standard deviations, as estimated from the median deviation.
    OutlierWindow(Index size, double threshold, const std::vector<double>& earlier = {});

    /// What the next value may reach without being an outlier. Infinite until there are ten values to go by.
    [[nodiscard]] double limit() const { return limit_; }
    void add(double value);
    /// The values in the window, oldest first.
    [[nodiscard]] std::vector<double> values() const;

private:
    double threshold_;
    std::vector<double> values_; ///< A ring.
    std::vector<double> scratch_;
    Index added_ = 0;
    double limit_;
};

} // namespace vernier
