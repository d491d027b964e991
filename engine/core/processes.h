#pragma once

// Other processes. platform.cpp defines these.

#include <string>

namespace vernier {

/// One that has ended is not, even before it has been waited for.
bool is_alive(int process);
/// The file name of the program that it runs. Empty if this user may not know.
std::string program_of(int process);

} // namespace vernier
