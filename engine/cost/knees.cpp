// The time for a byte is modelled as t + the sum over the caches of penalty x misses(working set). That is linear in t
// and the penalties, so least squares gives those, and only the caches' sizes and shapes are searched for.

#include "engine/cost/knees.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace vernier {
namespace {

constexpr std::size_t most_caches = 5;
constexpr double least_growth = 4;      ///< From one cache's size to the next's.
constexpr double least_slowdown = 1.15; ///< From one level to the next.
constexpr double least_gain = 0.3;      ///< The share of the squared error that one more cache must explain.
constexpr double little = 0.1;          ///< Of a level's time, for Knee::cleared.

/// 1 is a cache that keeps what it has, and so still serves size / working set of a sweep. 16 is nearly the cliff of
/// one that evicts the least recently used line.
constexpr std::array sharpnesses{1.0, 2.0, 4.0, 16.0};

struct Cache {
    double bytes = 0;
    double sharpness = 1;

    [[nodiscard]] double misses(double working_set) const {
        return working_set <= bytes ? 0 : 1 - std::pow(bytes / working_set, sharpness);
    }
};

struct Model {
    std::vector<Cache> caches; ///< By size.
    Eigen::VectorXd times;     ///< t, and then each cache's penalty.
    double error = HUGE_VAL;   ///< Infinite if it is not a hierarchy of caches.
};

/// The best bandwidth at each working set or any larger one. Noise and overheads only ever slow a kernel, so this
/// removes their dips. Sizes within 4% become one, which bounds the work for a file of any length.
std::vector<SweepPoint> envelope_of(const std::vector<SweepPoint>& sweep) {
    std::map<long, SweepPoint> bins;
    for (const auto& [working_set, bandwidth] : sweep) {
        SweepPoint& bin = bins[std::lround(16 * std::log2(working_set))];
        bin = {std::max(bin.working_set, working_set), std::max(bin.bandwidth, bandwidth)};
    }
    std::vector<SweepPoint> curve;
    curve.reserve(bins.size());
    for (const auto& [index, bin] : bins) {
        curve.push_back(bin);
    }
    for (std::size_t i = curve.size(); i-- > 1;) {
        curve[i - 1].bandwidth = std::max(curve[i - 1].bandwidth, curve[i].bandwidth);
    }
    // The last sizes have too few after them to lift a dip, which would then pass for a level.
    const double end = std::max(curve.front().working_set, curve.back().working_set / 1.5);
    std::erase_if(curve, [&](const SweepPoint& point) { return point.working_set > end; });
    return curve;
}

Model solve(const std::vector<SweepPoint>& curve, std::vector<Cache> caches) {
    std::ranges::sort(caches, {}, &Cache::bytes);
    const auto too_close = [](const Cache& a, const Cache& b) { return b.bytes < least_growth * a.bytes; };
    if (std::ranges::adjacent_find(caches, too_close) != caches.end()) {
        return {};
    }
    // Each equation is divided by its measured time, so that the errors are relative.
    Eigen::MatrixXd terms(curve.size(), caches.size() + 1);
    for (Eigen::Index i = 0; i < terms.rows(); ++i) {
        for (Eigen::Index k = 0; k < terms.cols(); ++k) {
            terms(i, k) = curve[i].bandwidth * (k == 0 ? 1 : caches[k - 1].misses(curve[i].working_set));
        }
    }
    const Eigen::MatrixXd normal = terms.transpose().lazyProduct(terms);
    const Eigen::VectorXd times = normal.ldlt().solve(Eigen::VectorXd(terms.colwise().sum().transpose()));
    for (Eigen::Index k = 1; k < times.size(); ++k) {
        if (times(0) <= 0 || times.head(k + 1).sum() < least_slowdown * times.head(k).sum()) {
            return {};
        }
    }
    return {std::move(caches), times, (terms.lazyProduct(times).array() - 1).square().sum()};
}

/// The best model with one cache beside `others`. The first and the last level keep two points each.
Model with_another(const std::vector<SweepPoint>& curve, const std::vector<Cache>& others) {
    Model best;
    for (std::size_t i = 1; i + 2 < curve.size(); ++i) {
        for (const double sharpness : sharpnesses) {
            std::vector<Cache> caches = others;
            caches.push_back({curve[i].working_set, sharpness});
            if (Model model = solve(curve, std::move(caches)); model.error < best.error) {
                best = std::move(model);
            }
        }
    }
    return best;
}

/// Places each cache again, given the others, until none moves.
Model refined(const std::vector<SweepPoint>& curve, Model model) {
    for (bool moved = true; moved;) {
        moved = false;
        for (std::size_t k = 0; k < model.caches.size(); ++k) {
            std::vector<Cache> others = model.caches;
            others.erase(others.begin() + static_cast<std::ptrdiff_t>(k));
            if (Model other = with_another(curve, others); other.error < model.error) {
                model = std::move(other);
                moved = true;
            }
        }
    }
    return model;
}

/// The model says where a cache's help ends. Just past the knee its shape may be off, so there the points must agree.
Knee knee_of(const std::vector<SweepPoint>& curve, const Model& model, Eigen::Index k) {
    const auto [bytes, sharpness] = model.caches[k - 1];
    const double time = model.times.head(k + 1).sum();
    const double modelled = bytes * std::pow(model.times(k) / time / little, 1 / sharpness);
    const auto level =
        std::ranges::find_if(curve, [&](const SweepPoint& point) { return point.bandwidth * time <= 1 + little; });
    const double seen = std::min(level == curve.end() ? HUGE_VAL : level->working_set, least_growth * bytes);
    return {bytes, std::max(modelled, seen), time / model.times.head(k).sum()};
}

} // namespace

std::vector<Knee> find_knees(const std::vector<SweepPoint>& sweep) {
    if (sweep.empty()) {
        return {};
    }
    const std::vector<SweepPoint> curve = envelope_of(sweep);
    Model model = solve(curve, {});
    while (model.caches.size() < most_caches) {
        Model larger = refined(curve, with_another(curve, model.caches));
        if (larger.error >= (1 - least_gain) * model.error) {
            break;
        }
        model = std::move(larger);
    }
    std::vector<Knee> knees;
    for (Eigen::Index k = 1; k < model.times.size(); ++k) {
        knees.push_back(knee_of(curve, model, k));
    }
    return knees;
}

} // namespace vernier
