#include "app/cli/commands.h"

namespace vernier::cli {

Report profile_command(const Arguments& /*arguments*/, Monitor& /*monitor*/) {
    internal_fault("profile is not wired yet");
}

} // namespace vernier::cli
