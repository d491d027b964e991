#include "app/cli/commands.h"

namespace vernier::cli {

Report calibrate_command(const Arguments& /*arguments*/, Monitor& /*monitor*/) {
    internal_fault("calibrate is not wired yet");
}

Report report_command(const Arguments& /*arguments*/) {
    internal_fault("report is not wired yet");
}

} // namespace vernier::cli
