#pragma once

#include <cmath>

namespace vernier::views {

/// An exponential moving average that is not biased toward its start, as in TensorBoard.
class Smoother {
public:
    /// From 0, which leaves the values as they are, to below 1.
    explicit Smoother(double weight = 0) : weight_(weight) {}

    /// A value that is not finite stays a gap, and is not counted.
    double add(double value) {
        if (!std::isfinite(value)) {
            return NAN;
        }
        sum_ = weight_ * sum_ + value;
        count_ = weight_ * count_ + 1;
        return sum_ / count_;
    }

private:
    double weight_;
    double sum_ = 0;
    double count_ = 0;
};

} // namespace vernier::views
