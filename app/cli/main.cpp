#include "app/cli/commands.h"
#include "app/cli/output.h"
#include "app/cli/terminal.h"
#include "engine/results/failure.h"

#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

namespace vernier::cli {
namespace {

/// It is no error, because a run may be resumed on fewer ranks. `plan --scaling` has a use for it in any case.
void warn_of_idle_sharding(const Arguments& arguments, Monitor& monitor) {
    if (arguments.options.shard_optimizer && arguments.options.ranks == 1 && !arguments.scaling) {
        monitor.warn("--shard-optimizer has no effect on one rank; see --ranks");
    }
}

Report run_command(const Arguments& arguments) {
    Terminal terminal;
    warn_of_idle_sharding(arguments, terminal);
    switch (arguments.command) {
    case Command::Demo:
        return demo_command(arguments, terminal);
    case Command::Inspect:
        return inspect_command(arguments, terminal);
    case Command::Tokenize:
        return tokenize_command(arguments, terminal);
    case Command::Data:
        return data_command(arguments, terminal);
    case Command::Plan:
        return plan_command(arguments, terminal);
    case Command::Train:
        return train_command(arguments, terminal);
    case Command::Eval:
        return eval_command(arguments, terminal);
    case Command::Generate:
        return generate_command(arguments, terminal);
    case Command::Export:
        return export_command(arguments, terminal);
    case Command::Policy:
        return policy_command(arguments);
    case Command::TunePrecision:
        return tune_precision_command(arguments, terminal);
    case Command::Numerics:
        return numerics_command(arguments);
    case Command::Parity:
        return parity_command(arguments, terminal);
    case Command::Devices:
        return devices_command();
    case Command::SelfTest:
        return selftest_command(arguments, terminal);
    case Command::Calibrate:
        return calibrate_command(arguments, terminal);
    case Command::Profile:
        return profile_command(arguments, terminal);
    case Command::Report:
        return report_command(arguments);
    case Command::TuneKernels:
        return tune_kernels_command(arguments, terminal);
    case Command::BenchGemm:
        return bench_gemm_command(arguments, terminal);
    case Command::Layout:
        return layout_command(arguments, terminal);
    case Command::Compare:
        return compare_command(arguments);
    case Command::Chat:
        return chat_command(arguments, terminal);
    case Command::TuneRate:
        return tune_rate_command(arguments, terminal);
    }
    internal_fault("unknown command");
}

/// If stderr was closed, the next file to be opened would take its number and receive the progress lines.
void occupy_standard_descriptors() {
    int descriptor = 0;
    do {
        descriptor = open("/dev/null", O_RDWR);
    } while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

int run(int argc, const char* const* argv) {
    occupy_standard_descriptors();
    const std::optional<Arguments> arguments = parse_arguments(argc, argv);
    if (!arguments) {
        return 0;
    }
    const Report report = run_command(*arguments);
    write_stdout(arguments->json && !report.json.empty() ? report.json + "\n" : report.text);
    if (!report.shortfall.empty()) {
        throw unmet("{}", report.shortfall);
    }
    return report.exit_status;
}

} // namespace
} // namespace vernier::cli

int main(int argc, char** argv) {
    try {
        return vernier::cli::run(argc, argv);
    } catch (const std::exception& exception) {
        const vernier::Failure failure = vernier::explain(exception);
        std::fprintf(stderr, "vernier: %s\n", failure.message.c_str());
        return failure.exit_status;
    }
}
