#include "engine/formats/report/ruler.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace vernier::report {
namespace {

using enum Axis::Scale;

constexpr double most_steps = 8;

/// The first of 1, 2 and 5 times a power of ten that is no less.
double round_step(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double digit = least / power;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

} // namespace

Ruler::Ruler(Axis::Scale scale, const std::vector<double>& values) : scale_(scale) {
    std::vector<double> positions;
    for (const double value : values) {
        if (shows(scale, value)) {
            positions.push_back(stretched(value));
        }
    }
    if (!positions.empty()) {
        low_ = std::ranges::min(positions);
        high_ = std::ranges::max(positions);
    }
    if (high_ - low_ <= 1e-4 * std::abs(high_)) { // Labels could not tell such values apart.
        const double margin = scale == Linear && high_ != 0 ? std::abs(high_) / 10 : 1;
        low_ -= margin;
        high_ += margin;
    }
    step_ = std::max(round_step((high_ - low_) / most_steps), scale == Linear ? 0.0 : 1.0);
    if (scale == Bytes) {
        step_ = 2 * std::ceil((high_ - low_) / 24);
    } else {
        low_ = step_ * std::floor(low_ / step_);
        high_ = step_ * std::ceil(high_ / step_);
    }
}

bool Ruler::shows(Axis::Scale scale, double value) {
    constexpr double extreme = 1e150; // Beyond it, differences and steps could overflow or vanish.
    const double size = std::abs(value);
    const bool is_ordinary = size < extreme && size > 1 / extreme;
    return scale == Log || scale == Bytes ? is_ordinary && value > 0 : is_ordinary || value == 0;
}

double Ruler::place(double value) const {
    return (stretched(value) - low_) / (high_ - low_);
}

std::vector<Ruler::Mark> Ruler::marks() const {
    constexpr double slack = 1e-6;
    std::vector<Mark> marks;
    for (long i = std::lround(std::ceil(low_ / step_ - slack)); static_cast<double>(i) <= high_ / step_ + slack; ++i) {
        const double position = static_cast<double>(i) * step_;
        marks.push_back({(position - low_) / (high_ - low_), label_at(position)});
    }
    if (scale_ == Log && high_ - low_ <= 2) {
        for (const Mark& decade : std::vector(marks.begin(), marks.end() - 1)) {
            for (const double digit : {2.0, 5.0}) {
                const double place = decade.place + std::log10(digit) / (high_ - low_);
                marks.push_back({place, label_at(low_ + place * (high_ - low_))});
            }
        }
    }
    return marks;
}

double Ruler::stretched(double value) const {
    return scale_ == Log ? std::log10(value) : scale_ == Bytes ? std::log2(value) : value;
}

std::string Ruler::label_at(double position) const {
    if (scale_ == Bytes) {
        constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
        const double unit = std::clamp(std::floor(position / 10), 0.0, 4.0);
        return fmt::format("{:g} {}", std::exp2(position - 10 * unit), units.at(static_cast<std::size_t>(unit)));
    }
    return fmt::format("{:.7g}", scale_ == Log ? std::pow(10, position) : position);
}

} // namespace vernier::report
