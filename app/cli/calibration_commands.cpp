#include "app/cli/commands.h"
#include "engine/formats/calibration_file.h"
#include "engine/results/calibration_report.h"
#include "engine/results/report.h"
#include "engine/tools/calibration/calibrate.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace vernier::cli {
namespace {

std::string describe(const Calibration& calibration) {
    const Roofline fit = fit_roofline(calibration);
    report::Table table = fit_table(calibration, fit);
    table.rows.insert(table.rows.begin(), table.columns);
    std::string text = calibration.machine.describe() + "\n\n";
    for (const std::vector<std::string>& row : table.rows) {
        text += fmt::format("{:<26}{:>13}  {:<18}{:>7}  {}\n", row[0], row[1], row[2], row[3], row[4]);
    }
    return text +
           fmt::format("\nThe typical row's median timing was {:.1f}% slower than its fastest.\n", 100 * fit.spread);
}

} // namespace

Report calibrate_command(const Arguments& arguments, Monitor& monitor) {
    const auto [calibration, path] = calibrate(arguments.options, {arguments.quick}, monitor);
    Json object = calibration_json(calibration);
    for (const char* key : {"format", "version", "rows"}) {
        object.erase(key);
    }
    object["path"] = path.string();
    const std::size_t earlier = calibration.rows.size() - calibration.calibration_runs.back().rows;
    return {object, fmt::format("{}The fit is of {} rows{}, in {}\n", describe(calibration), calibration.rows.size(),
                                earlier > 0 ? fmt::format(", {} of them from before", earlier) : "", path.string())};
}

Report report_command(const Arguments& arguments) {
    write_report(arguments.subject, arguments.report_file);
    return {{{"path", arguments.report_file}}, fmt::format("The report is in {}\n", arguments.report_file)};
}

} // namespace vernier::cli
