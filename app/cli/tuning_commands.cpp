#include "app/cli/commands.h"
#include "app/cli/sections.h"
#include "engine/core/units.h"
#include "engine/tools/tuning/tuning_report.h"
#include "engine/train/rate_race.h"

#include <nlohmann/json.hpp>

namespace vernier::cli {

Report tune_kernels_command(const Arguments& arguments, Monitor& monitor) {
    if (const fs::path out = arguments.options.out; !out.empty()) {
        require_tuning_or_nothing(out);
        require_folder_of(out);
    }
    const TuningResult result = tune_kernels(arguments.options, monitor);
    const PlanReport& report = result.report;
    std::string text =
        fmt::format("Training {}, on {}\nfor {}\nunder {}\n\n{}\nTuning took {}.\n", report.describe_model(),
                    report.describe_rows(report.options.batch), report.plan->device.describe(),
                    report.describe_policy(), text_of(tuning_section(result)), format_duration(result.seconds));
    if (result.calibration_rows > 0) {
        text += fmt::format("Its {} timings were added to the calibration.\n", result.calibration_rows);
    }
    if (!result.path.empty() && (result.has_gain() || !arguments.options.out.empty())) {
        text += fmt::format("The tuning is in {}\n", result.path.string());
    }
    return {tuning_summary(result), text};
}

Report tune_rate_command(const Arguments& arguments, Monitor& monitor) {
    const RateSearch search = tune_rate(arguments.options, monitor);
    return {rate_summary(search), text_of(rate_section(search))};
}

Report bench_gemm_command(const Arguments& arguments, Monitor& monitor) {
    const Sweep sweep = sweep_gemm(arguments.options, arguments.sweep, monitor);
    return {sweep_summary(sweep), text_of(sweep_section(sweep))};
}

Report layout_command(const Arguments& arguments, Monitor& monitor) {
    const LayoutAdvice advice = advise_layout(arguments.options, arguments.layout, monitor);
    return {advice_summary(advice), text_of(advice_section(advice))};
}

} // namespace vernier::cli
