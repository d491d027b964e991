#include "engine/results/calibration_report.h"

#include "engine/core/units.h"
#include "engine/formats/report/csv.h"
#include "engine/graph/op.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace vernier {
namespace {

using namespace report;
using Style = Series::Style;
using Scale = Axis::Scale;

constexpr double giga = 1e9;
constexpr std::size_t black = 6;
constexpr std::size_t grey = 7;

std::string basis_of(bool native) {
    return native ? "measured" : "measured, emulated";
}

std::string percent(double share) {
    return fmt::format("{:.1f}%", 100 * share);
}

/// "triad over 512 MiB", "matmul 64 x 64 x 64"
std::string name_of(const CalibrationRow& row) {
    if (!row.shape.empty()) {
        return fmt::format("{} {}", row.kernel, row.shape);
    }
    return row.working_set > 0 ? fmt::format("{} over {}", row.kernel, format_bytes(row.working_set)) : row.kernel;
}

std::string name_of(const MemoryLevel& level) {
    return level.bytes ? fmt::format("{}, up to {}", level.name, format_bytes(*level.bytes)) : level.name;
}

struct NamedLeg {
    std::string name;
    std::optional<Leg> leg;
    std::string (*format)(double);
};

std::vector<NamedLeg> legs_of(const Roofline& fit) {
    std::vector<NamedLeg> legs;
    legs.reserve(fit.compute.size() + fit.levels.size() + 1);
    for (const auto& [input, roof] : fit.compute) {
        legs.push_back({fmt::format("{} arithmetic", input_name(input)), roof.flops, format_flop_rate});
    }
    for (const MemoryLevel& level : fit.levels) {
        legs.push_back({name_of(level), level.bandwidth, format_bandwidth});
    }
    legs.push_back({"launch", fit.launch, format_seconds});
    return legs;
}

/// The legs that each row binds, if any.
std::vector<std::string> bindings(const Calibration& calibration, const Roofline& fit) {
    std::vector<std::string> bound(calibration.rows.size());
    for (const NamedLeg& named : legs_of(fit)) {
        if (named.leg) {
            std::string& names = bound[named.leg->row];
            names += (names.empty() ? "" : "; ") + named.name;
        }
    }
    return bound;
}

Plot bandwidth_plot(const Calibration& calibration, const Roofline& fit) {
    std::map<std::string, std::map<Index, double>> best;
    double smallest = HUGE_VAL;
    double largest = 0;
    for (const CalibrationRow& row : calibration.rows) {
        if (row.constrains_memory()) {
            double& rate = best[row.kernel][row.working_set];
            rate = std::max(rate, row.bytes_per_second());
            smallest = std::min(smallest, static_cast<double>(row.working_set));
            largest = std::max(largest, static_cast<double>(row.working_set));
        }
    }
    Plot plot{"Bandwidth against working set",
              {"working set, over all threads", Scale::Bytes},
              {"GB/s (measured)", Scale::Log}};
    for (const auto& [kernel, rates] : best) {
        Series series{kernel, Style::Line, plot.series.size()};
        for (const auto& [bytes, rate] : rates) {
            series.points.push_back({static_cast<double>(bytes), rate / giga});
        }
        plot.series.push_back(std::move(series));
    }
    Series levels{"fitted levels", Style::Dashes, black};
    Series binding{"binding rows", Style::Dots, black};
    for (const MemoryLevel& level : fit.levels) {
        if (const std::optional<Leg>& leg = level.bandwidth) {
            const double end = level.bytes ? static_cast<double>(*level.bytes) : largest;
            levels.points.push_back({std::exchange(smallest, end), leg->value / giga});
            levels.points.push_back({end, leg->value / giga});
            binding.points.push_back({static_cast<double>(calibration.rows[leg->row].working_set), leg->value / giga});
        }
    }
    plot.series.push_back(levels);
    plot.series.push_back(binding);
    return plot;
}

Series fp32_rows(const Calibration& calibration, bool exact_bytes) {
    Series series{exact_bytes ? "fp32 rows with exact bytes" : "fp32 rows with estimated bytes", Style::Dots,
                  exact_bytes ? grey : black};
    for (const CalibrationRow& row : calibration.rows) {
        if (row.input == DType::F32 && row.bytes.exact == exact_bytes && row.bytes.value > 0 &&
            row.constrains_compute()) {
            series.points.push_back({row.flops.value / row.bytes.value, row.flops_per_second() / giga});
        }
    }
    return series;
}

/// A slope for each level, up to the highest roof; and a roof for each type, from the steepest slope on.
Plot roofline_plot(const Calibration& calibration, const Roofline& fit) {
    constexpr double least_intensity = 0.01;
    constexpr double most_intensity = 1e4;
    double most_flops = 0;
    for (const auto& [input, roof] : fit.compute) {
        most_flops = std::max(most_flops, roof.flops.value_or(Leg{}).value);
    }
    Plot plot{"Roofline",
              {"FLOPs for each byte", Scale::Log},
              {"GFLOP/s (measured)", Scale::Log},
              {fp32_rows(calibration, true), fp32_rows(calibration, false)}};
    double most_bandwidth = 0;
    std::size_t colour = 0;
    for (const MemoryLevel& level : fit.levels) {
        if (level.bandwidth) {
            const double rate = level.bandwidth->value;
            const double ridge = most_flops > 0 ? most_flops / rate : most_intensity;
            most_bandwidth = std::max(most_bandwidth, rate);
            plot.series.push_back({fmt::format("{}: {}", level.name, format_bandwidth(rate)),
                                   Style::Dashes,
                                   colour++,
                                   {{least_intensity, least_intensity * rate / giga}, {ridge, ridge * rate / giga}}});
        }
    }
    colour = 0;
    for (const auto& [input, roof] : fit.compute) {
        if (roof.flops) {
            const double rate = roof.flops->value;
            const double ridge = most_bandwidth > 0 ? rate / most_bandwidth : least_intensity;
            plot.series.push_back({fmt::format("{}: {}, {}", input_name(input), format_flop_rate(rate),
                                               roof.unit.empty() ? (roof.native ? "native" : "emulated") : roof.unit),
                                   Style::Line,
                                   colour++,
                                   {{ridge, rate / giga}, {most_intensity, rate / giga}}});
        }
    }
    return plot;
}

Section machine_section(const CalibratedMachine& machine) {
    const Index cache = machine.last_cache_bytes;
    return {"Machine",
            {Table{.rows = {{"Device", machine.describe()},
                            {"Last cache", cache > 0 ? format_bytes(cache) + ", as the system reports it"
                                                     : "not reported by the system"}}}}};
}

Section fit_section(const Calibration& calibration, const Roofline& fit) {
    Section section{"Fit"};
    for (const std::string& warning : fit.warnings) {
        section.blocks.emplace_back(Paragraph{"Warning: " + warning + ".", true});
    }
    section.blocks.insert(
        section.blocks.end(),
        {fit_table(calibration, fit),
         Paragraph{fmt::format("A spread is how much slower a row's median timing was than its fastest. That of the "
                               "typical row is {} (measured). An emulated type is computed in a wider one.",
                               percent(fit.spread))},
         bandwidth_plot(calibration, fit), roofline_plot(calibration, fit)});
    return section;
}

Section method_section(const Calibration& calibration) {
    Table calibration_runs{{"Date", "Vernier", "Rows", "Took (measured)", "What was timed"}};
    for (const auto& [date, release, method, seconds, rows] : calibration.calibration_runs) {
        calibration_runs.rows.push_back({date, release, format_count(rows), format_duration(seconds), method});
    }
    return {"Method",
            {Paragraph{"The fit is an envelope. Each leg is the highest rate of any row whose count for that leg is "
                       "exact, and is unconstrained if there is none. A product's bytes are an estimate, so it never "
                       "sets a bandwidth. STREAM's bytes are those that it loads and stores. The caches' sizes are a "
                       "least-squares fit to where its bandwidth falls."},
             calibration_runs}};
}

Section rows_section(const Calibration& calibration, const Roofline& fit) {
    const auto rate = [](const Count& count, std::string text) {
        return count.value == 0 ? "" : count.exact ? std::move(text) : text + " (estimated)";
    };
    const std::vector<std::string> bound = bindings(calibration, fit);
    Table table{{"Row", "Kernel", "Type", "Time", "Arithmetic", "Bandwidth", "Spread", "Binds"}};
    for (const CalibrationRow& row : calibration.rows) {
        const std::size_t index = table.rows.size();
        table.rows.push_back({std::to_string(index), name_of(row),
                              fmt::format("{}{}", input_name(row.input), row.native ? "" : " (emulated)"),
                              format_seconds(row.seconds), rate(row.flops, format_flop_rate(row.flops_per_second())),
                              rate(row.bytes, format_bandwidth(row.bytes_per_second())), percent(row.spread()),
                              bound[index]});
    }
    return {"Rows", {Paragraph{"All are measured. A time is that of one pass, product or launch."}, table}};
}

} // namespace

Table fit_table(const Calibration& calibration, const Roofline& fit) {
    Table table{{"Leg", "Value", "Basis", "Spread", "Bound by"}};
    for (const auto& [name, leg, format] : legs_of(fit)) {
        if (!leg) {
            table.rows.push_back({name, "unconstrained", "", "", ""});
            continue;
        }
        const CalibrationRow& row = calibration.rows[leg->row];
        table.rows.push_back({name, format(leg->value), basis_of(row.native), percent(leg->spread),
                              fmt::format("row {}: {}", leg->row, name_of(row))});
    }
    return table;
}

Document calibration_document(const Calibration& calibration) {
    const Roofline fit = fit_roofline(calibration);
    return {"Calibration",
            {machine_section(calibration.machine), fit_section(calibration, fit), method_section(calibration),
             rows_section(calibration, fit)}};
}

std::string calibration_csv(const Calibration& calibration) {
    std::string csv =
        csv_line({"row", "backend", "kernel", "shape", "dtype", "basis", "working_set_bytes", "timings", "seconds",
                  "median_seconds", "flops", "flops_exact", "bytes", "bytes_exact", "binds", "machine"});
    const std::vector<std::string> bound = bindings(calibration, fit_roofline(calibration));
    for (Index i = 0; i < std::ssize(calibration.rows); ++i) {
        const CalibrationRow& row = calibration.rows[i];
        csv +=
            csv_line({i, row.backend, row.kernel, row.shape, std::string(input_name(row.input)), basis_of(row.native),
                      row.working_set, row.timings, row.seconds, row.median_seconds, row.flops.value, row.flops.exact,
                      row.bytes.value, row.bytes.exact, bound[i], calibration.machine.describe()});
    }
    return csv;
}

} // namespace vernier
