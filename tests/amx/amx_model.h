#pragma once

// A model of AMX, after Intel's manual. Where the processor lacks the instructions, each raises SIGILL, and the handler
// decodes and carries it out. So the machine code itself is checked. Whatever would fault on a real unit aborts.

#include <cstdint>

namespace vernier::testing {

void install_amx_model();
/// How many tile products the model has carried out, on all threads.
std::int64_t modelled_tile_products();

} // namespace vernier::testing
