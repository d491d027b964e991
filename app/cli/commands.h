#pragma once

#include "app/cli/arguments.h"
#include "app/cli/terminal.h"
#include "engine/formats/json.h"
#include "engine/train/train.h"

namespace vernier::cli {

/// What a command has to say, in both forms.
struct Report {
    Report(const Json& object, std::string for_people) : json(to_text(object)), text(std::move(for_people)) {}
    /// Of a process whose work another one reports.
    static Report silent(int exit_status = 0) { return Report(exit_status); }

    std::string json;
    std::string text;
    std::string shortfall; ///< If not empty, why the request was not met in spite of there being a report.
    int exit_status = 0;

private:
    explicit Report(int status) : exit_status(status) {}
};

// model_commands.cpp
Report inspect_command(const Arguments& arguments, Monitor& monitor);
Report tokenize_command(const Arguments& arguments, Monitor& monitor);

// data_command.cpp
Report data_command(const Arguments& arguments, Monitor& monitor);

// plan_command.cpp
Report plan_command(const Arguments& arguments, Monitor& monitor);

// run_commands.cpp
Report demo_command(const Arguments& arguments, TrainMonitor& monitor);
Report train_command(const Arguments& arguments, TrainMonitor& monitor);
Report report_on(const TrainResult& result, const RunOptions& options);
Report eval_command(const Arguments& arguments, Monitor& monitor);
Report compare_command(const Arguments& arguments);

// generate_command.cpp
Report generate_command(const Arguments& arguments, Terminal& terminal);
Report chat_command(const Arguments& arguments, Terminal& terminal);

// export_command.cpp
Report export_command(const Arguments& arguments, Monitor& monitor);

// precision_commands.cpp
Report policy_command(const Arguments& arguments);
Report tune_precision_command(const Arguments& arguments, Monitor& monitor);
Report numerics_command(const Arguments& arguments);

// parity_command.cpp
Report parity_command(const Arguments& arguments, Monitor& monitor);

// device_commands.cpp
Report devices_command();
Report selftest_command(const Arguments& arguments, Monitor& monitor);

// calibration_commands.cpp
Report calibrate_command(const Arguments& arguments, Monitor& monitor);
Report report_command(const Arguments& arguments);

// profile_command.cpp
Report profile_command(const Arguments& arguments, Monitor& monitor);

// tuning_commands.cpp
Report tune_kernels_command(const Arguments& arguments, Monitor& monitor);
Report tune_rate_command(const Arguments& arguments, Monitor& monitor);
Report bench_gemm_command(const Arguments& arguments, Monitor& monitor);
Report layout_command(const Arguments& arguments, Monitor& monitor);

} // namespace vernier::cli
