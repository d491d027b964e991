#pragma once

#include "engine/cost/link.h"
#include "engine/tools/export.h"
#include "engine/tools/tuning/gemm_sweep.h"
#include "engine/tools/tuning/layout_advice.h"

#include <optional>
#include <string>

namespace vernier::cli {

enum class Command : std::uint8_t {
    Demo,
    Inspect,
    Tokenize,
    Data,
    Plan,
    Train,
    Eval,
    Generate,
    Export,
    Policy,
    TunePrecision,
    Numerics,
    Parity,
    Devices,
    SelfTest,
    Calibrate,
    Profile,
    Report,
    TuneKernels,
    BenchGemm,
    Layout,
    Compare,
    Chat,
    TuneRate,
};

struct Arguments {
    Command command = Command::Devices;
    RunOptions options; ///< The defaults, then --config, then the flags.
    bool json = false;

    std::string demo;
    bool list_demos = false;
    std::optional<std::string> text;
    std::string text_file;
    std::optional<Index> shown_rows; ///< --rows
    std::string mode = "train";
    std::string report_file; ///< --to
    std::string largest;     ///< "batch" or "seq", if a plan is to be as large in that as fits.
    bool print_graph = false;
    bool list_tensors = false;
    std::string subject; ///< The policy, the run or the calibration that a command reads.
    std::optional<Index> step;
    std::optional<std::string> resumed_run;
    bool estimates = false;
    ExportRequest exporting;
    bool quick = false;
    std::optional<Index> top;     ///< How many of a profile's rows to show.
    std::optional<Index> repeats; ///< How many steps a profile times.
    SweepRequest sweep;
    LayoutRequest layout;
    std::vector<std::string> runs; ///< To compare.
    bool scaling = false;
    Link link;
    bool print_dot = false;
    std::vector<std::string> words; ///< As they were given, for starting ranks with.
};

/// Empty if it has printed the help or the version. Throws an Error for bad usage.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

} // namespace vernier::cli
