#pragma once

#include "engine/models/config_reader.h"
#include "engine/models/decoder_config.h"

namespace vernier {

/// Reads `rope_parameters`, or the older `rope_theta` and `rope_scaling`. An unknown type is refused by name.
RotaryPositions read_rotary_positions(ConfigReader& config, Index head_dim, Index context_length);

} // namespace vernier
