#pragma once

#include "engine/formats/report/document.h"

namespace vernier::report {

/// Lays an axis out over some values.
class Ruler {
public:
    struct Mark {
        double place; ///< From 0 to 1.
        std::string label;
    };

    /// It passes over values that it cannot show.
    Ruler(Axis::Scale scale, const std::vector<double>& values);

    [[nodiscard]] static bool shows(Axis::Scale scale, double value);
    /// From 0 to 1.
    [[nodiscard]] double place(double value) const;
    /// At round numbers.
    [[nodiscard]] std::vector<Mark> marks() const;

private:
    [[nodiscard]] double stretched(double value) const;
    [[nodiscard]] std::string label_at(double position) const;

    Axis::Scale scale_;
    // These three are logarithms, on such an axis.
    double low_ = 0;
    double high_ = 1;
    double step_ = 1;
};

} // namespace vernier::report
