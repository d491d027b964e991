#pragma once

namespace vernier {

/// From now on, Ctrl-C, SIGTERM, SIGUSR1 and a hang-up do not end the process, so that it can save its work first. A
/// second Ctrl-C or SIGTERM does.
void catch_interruptions();
bool was_interrupted();

} // namespace vernier
