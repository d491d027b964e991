#include "app/cli/commands.h"
#include "engine/core/units.h"
#include "engine/formats/format_version.h"
#include "engine/results/profile.h"
#include "engine/tools/profiling/profile.h"

#include <nlohmann/json.hpp>

namespace vernier::cli {
namespace {

constexpr Index usual_top = 12;

std::string describe_step(const Profile& profile) {
    std::string text =
        fmt::format("A step takes {} (the median of {}{}).\n", format_seconds(profile.step_seconds), profile.repeats,
                    profile.spread ? fmt::format(", with a spread of {:.1f}%", 100 * *profile.spread) : "");
    if (profile.predicted_step_seconds) {
        text += fmt::format("The calibration gives {} (predicted).\n", format_seconds(*profile.predicted_step_seconds));
    }
    text += fmt::format("It does {} of useful work", format_flop_rate(profile.useful_flops / profile.step_seconds));
    if (profile.mfu) {
        text += fmt::format(", which is {:.1f}% of the calibrated peak (MFU)", 100 * *profile.mfu);
    }
    return text + fmt::format(".\nTimed one by one, its ops take {}, and what lies between them {}.\n",
                              format_seconds(profile.timed_step_seconds - profile.between_seconds),
                              format_seconds(profile.between_seconds));
}

std::string label_of(const ProfileRow& row) {
    std::string label = row.name().empty() ? "(no module)" : row.name();
    if (!row.op.empty()) {
        label += fmt::format(", {}", row.recomputed ? "recomputed" : name_of(row.phase));
    }
    return row.emulated ? label + " (emulated)" : label;
}

std::string describe_rows(std::span<const ProfileRow> rows, std::string_view what, Index top, double step_seconds) {
    const auto line = [](const auto&... cells) {
        return fmt::format("{:>11} {:>9} {:>6} {:>12} {:>10}  {:<12} {}\n", cells...);
    };
    std::string text = line("recoverable", "time", "share", "FLOPs", "bytes", "roof", what);
    for (const ProfileRow& row : rows.first(std::min(top, std::ssize(rows)))) {
        text += line(format_seconds(row.recoverable_seconds), format_seconds(row.seconds),
                     fmt::format("{:.1f}%", 100 * row.seconds / step_seconds), format_flops(row.cost.flops),
                     format_bytes(static_cast<Index>(row.cost.bytes)), row.limit_name(), label_of(row));
    }
    return std::ssize(rows) > top ? text + fmt::format("and {} more, which --top shows\n", std::ssize(rows) - top)
                                  : text;
}

std::string describe(const Profile& profile, Index top) {
    const PlanReport& report = profile.report;
    const std::string savings = report.describe_savings();
    return fmt::format("Training {}, on {}{}\nfor {}\nunder {}\n{}\n{}\n{}\n{}\nFLOPs and bytes are "
                       "counted from shapes, so a roof, and the recoverable time above it, are predicted.\n",
                       report.describe_model(), report.describe_rows(report.options.rows_per_rank()),
                       report.options.data.empty() ? " drawn at random" : "", report.plan->device.describe(),
                       report.describe_policy(), savings.empty() ? "" : fmt::format("To fit, it {}.\n", savings),
                       describe_step(profile), describe_rows(profile.ops, "op", top, profile.timed_step_seconds),
                       describe_rows(profile.modules, "module", top, profile.timed_step_seconds));
}

} // namespace

Report profile_command(const Arguments& arguments, Monitor& monitor) {
    const fs::path trace = arguments.report_file;
    if (!trace.empty()) {
        require_replaceable(trace, trace_format, trace_version, "trace of Vernier's");
        require_folder_of(trace);
    }
    const Profile profile = profile_step(arguments.options, arguments.repeats, monitor);
    Json summary = profile_summary(profile);
    std::string text = describe(profile, arguments.top.value_or(usual_top));
    if (!trace.empty()) {
        write_file(trace, trace_text(profile));
        summary["path"] = trace.string();
        text += fmt::format("The trace is in {}\n", trace.string());
    }
    return {summary, text};
}

} // namespace vernier::cli
