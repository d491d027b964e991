#include "engine/train/outliers.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace vernier {
namespace {

constexpr Index least_values = 10;
/// The standard deviation of a normal distribution, over its median deviation.
constexpr double normal_ratio = 1.4826;
/// Keeps a run whose values barely vary from flagging a rise of a few percent.
constexpr double least_deviation = 0.05;

double median(std::span<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

} // namespace

OutlierWindow::OutlierWindow(Index size, double threshold, const std::vector<double>& earlier)
    : threshold_(threshold), values_(size), scratch_(size), limit_(HUGE_VAL) {
    for (const double value : earlier) {
        add(value);
    }
}

std::vector<double> OutlierWindow::values() const {
    std::vector<double> in_order;
    for (Index i = std::max<Index>(0, added_ - std::ssize(values_)); i < added_; ++i) {
        in_order.push_back(values_[i % std::ssize(values_)]);
    }
    return in_order;
}

void OutlierWindow::add(double value) {
    if (!std::isfinite(value) || value <= 0) {
        return;
    }
    values_[added_++ % std::ssize(values_)] = value;
    if (added_ < least_values) {
        return;
    }
    const std::span values = std::span(scratch_).first(std::min(added_, std::ssize(scratch_)));
    std::ranges::transform(std::span(values_).first(values.size()), values.begin(),
                           [](double x) { return std::log(x); });
    const double centre = median(values);
    std::ranges::transform(values, values.begin(), [&](double x) { return std::abs(x - centre); });
    limit_ = std::exp(centre + threshold_ * std::max(normal_ratio * median(values), least_deviation));
}

} // namespace vernier
