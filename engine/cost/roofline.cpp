#include "engine/cost/roofline.h"

#include "engine/core/units.h"
#include "engine/cost/knees.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace vernier {
namespace {

using Rows = std::vector<CalibrationRow>;

/// The spread above which a machine counts as noisy.
constexpr double noisy_spread = 0.1;
constexpr double least_core_share = 0.8;

std::optional<double> value_of(const std::optional<Leg>& leg) {
    return leg ? std::optional(leg->value) : std::nullopt;
}

/// The highest `rate` of the rows that `counts`.
template <class Rate, class Counts>
std::optional<Leg> highest(const Rows& rows, Rate rate, Counts counts) {
    std::optional<Leg> best;
    for (Index i = 0; i < std::ssize(rows); ++i) {
        if (const double value = std::invoke(rate, rows[i]); counts(rows[i]) && (!best || value > best->value)) {
            best = Leg{value, i, rows[i].spread()};
        }
    }
    return best;
}

ComputeRoof fit_compute(const Rows& rows, DType input) {
    const std::optional<Leg> leg = highest(rows, &CalibrationRow::flops_per_second, [&](const CalibrationRow& row) {
        return row.input == input && row.constrains_compute();
    });
    const auto named = std::ranges::find_if(rows, [&](const CalibrationRow& row) {
        return row.kernel == "peak" && row.input == input && !row.shape.empty();
    });
    return {leg, !leg || rows[leg->row].native, named == rows.end() ? "" : named->shape};
}

std::optional<Leg> fit_bandwidth(const Rows& rows, double least, double most) {
    return highest(rows, &CalibrationRow::bytes_per_second, [&](const CalibrationRow& row) {
        const auto bytes = static_cast<double>(row.working_set);
        return row.constrains_memory() && bytes >= least && bytes <= most;
    });
}

/// The knees that are the ends of caches.
std::vector<Knee> caches_among(std::vector<Knee> knees, const CalibratedMachine& machine) {
    // Past the caches that the system reports, address translation or a distant node can cost some bandwidth too. There
    // only a halving counts, since a virtual machine may hide a cache.
    const auto reported = static_cast<double>(machine.last_cache_bytes);
    std::erase_if(knees,
                  [&](const Knee& knee) { return reported > 0 && knee.bytes > 1.5 * reported && knee.slowdown < 2; });
    // Two knees with no plateau between them are one long fall.
    std::vector<Knee> caches;
    for (const Knee& knee : knees) {
        if (!caches.empty() && 1.5 * caches.back().cleared > knee.bytes) {
            caches.pop_back();
        }
        caches.push_back(knee);
    }
    return caches;
}

/// A level's rows are those that the cache before it no longer helps.
std::vector<MemoryLevel> fit_levels(const Calibration& calibration) {
    std::vector<SweepPoint> sweep;
    double largest = 0;
    for (const CalibrationRow& row : calibration.rows) {
        if (row.constrains_memory()) {
            sweep.push_back({static_cast<double>(row.working_set), row.bytes_per_second()});
            largest = std::max(largest, sweep.back().working_set);
        }
    }
    std::vector<MemoryLevel> levels;
    double cleared = 0;
    for (const Knee& knee : caches_among(find_knees(sweep), calibration.machine)) {
        levels.push_back({fmt::format("cache {}", levels.size() + 1), static_cast<Index>(knee.bytes),
                          fit_bandwidth(calibration.rows, cleared, knee.bytes)});
        cleared = knee.cleared;
    }
    const double least = std::max(std::min(cleared, largest), static_cast<double>(calibration.machine.beyond_caches()));
    levels.push_back({"main memory", std::nullopt, fit_bandwidth(calibration.rows, least, HUGE_VAL)});
    return levels;
}

std::optional<Leg> fit_launch(const Rows& rows) {
    std::optional<Leg> leg = highest(
        rows, [](const CalibrationRow& row) { return -row.seconds; },
        [](const CalibrationRow& row) { return row.kernel == "launch"; });
    if (leg) {
        leg->value = -leg->value;
    }
    return leg;
}

/// Of the rows that can set a roof. One that was timed once has no spread to show.
double median_spread(const Rows& rows) {
    std::vector<double> spreads;
    for (const CalibrationRow& row : rows) {
        if (row.timings > 1 && (row.constrains_compute() || row.constrains_memory())) {
            spreads.push_back(row.spread());
        }
    }
    std::ranges::sort(spreads);
    return spreads.empty() ? 0 : spreads[spreads.size() / 2];
}

/// A steady load slows every timing alike, so it shows in no spread.
std::optional<std::string> warning_of_load(const Rows& rows) {
    std::optional<double> best;
    for (const CalibrationRow& row : rows) {
        best = std::max(best, row.core_share);
    }
    if (!best || *best >= least_core_share) {
        return std::nullopt;
    }
    return fmt::format("the machine was loaded: other work left Vernier at most {:.0f}% of its cores' time, so the "
                       "roofs are too low; calibrate again when it is idle",
                       100 * *best);
}

std::vector<std::string> warnings_of(const Roofline& fit, const Calibration& calibration) {
    const CalibratedMachine& machine = calibration.machine;
    std::vector<std::string> warnings;
    const std::optional<Leg>& arithmetic = fit.compute.at(DType::F32).flops;
    const std::optional<Leg>& memory = fit.levels.back().bandwidth;
    const double spread = std::max({fit.spread, arithmetic.value_or(Leg{}).spread, memory.value_or(Leg{}).spread});
    if (const std::optional<std::string> loaded = warning_of_load(calibration.rows)) {
        warnings.push_back(*loaded);
    } else if (spread > noisy_spread) {
        warnings.push_back(
            fmt::format("the machine was noisy: for the typical row or one that sets a roof, the median timing was "
                        "{:.0f}% slower than the fastest, so the roofs may be too low; calibrate again "
                        "when it is idle",
                        100 * spread));
    }
    if (!arithmetic) {
        warnings.emplace_back("fp32 arithmetic is unconstrained: no such row has an exact count of FLOPs");
    }
    if (!memory) {
        warnings.push_back(
            fmt::format("main memory's bandwidth is unconstrained: no row with an exact count of bytes has a working "
                        "set of {} or more",
                        format_bytes(std::max<Index>(machine.beyond_caches(), 1))));
    }
    return warnings;
}

} // namespace

std::optional<double> Roofline::peak_flops(DType input) const {
    const auto roof = compute.find(input);
    return roof == compute.end() ? std::nullopt : value_of(roof->second.flops);
}

std::optional<double> Roofline::peak_for(DType input) const {
    const auto roof = compute.find(input);
    return peak_flops(roof != compute.end() && roof->second.native && roof->second.flops ? input : DType::F32);
}

std::optional<double> Roofline::peak_bandwidth() const {
    return value_of(levels.back().bandwidth);
}

const MemoryLevel& Roofline::level_for(double working_set) const {
    return *std::ranges::find_if(levels, [&](const MemoryLevel& level) {
        return !level.bytes || working_set <= static_cast<double>(*level.bytes);
    });
}

Roofline fit_roofline(const Calibration& calibration) {
    const Rows& rows = calibration.rows;
    Roofline fit{.compute = {{DType::F32, {}}},
                 .levels = fit_levels(calibration),
                 .launch = fit_launch(rows),
                 .spread = median_spread(rows)};
    for (const CalibrationRow& row : rows) {
        fit.compute.try_emplace(row.input);
    }
    for (auto& [input, roof] : fit.compute) {
        roof = fit_compute(rows, input);
    }
    fit.warnings = warnings_of(fit, calibration);
    return fit;
}

} // namespace vernier
