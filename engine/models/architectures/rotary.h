#pragma once

#include "engine/models/architecture.h"
#include "engine/nn/decoder_config.h"

namespace vernier {

/// For what RoPE's own object leaves out.
struct RotaryDefaults {
    const char* theta_key = "rope_theta"; ///< Where else in the config theta may be. Null for nowhere.
    std::optional<double> theta = 10000;  ///< Without one, it is required.
    const char* type = "default";
    double rotated_share = 1; ///< For the type `proportional`, or in a family that `rotates_part` of a head.
    bool rotates_part = false;
    std::optional<Index> original_length; ///< Else the context's.
    bool yarn_is_longrope = false;
};

/// `rope_parameters`, or the older `rope_scaling`.
JsonView rope_object(const ConfigReader& config);

/// Reads that, and the older `rope_theta`. An unknown type is refused by name.
RotaryPositions read_rotary_positions(ConfigReader& config, Index head_dim, Index context_length,
                                      const RotaryDefaults& defaults = {});

/// The same from `rope`, an object of `config`, for families that have one for each type of layer.
RotaryPositions read_rotary_positions(ConfigReader& config, ConfigReader rope, const RotaryDefaults& defaults,
                                      Index head_dim, Index context_length);

} // namespace vernier
