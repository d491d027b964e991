#pragma once

#include "engine/graph/parameter_spec.h"
#include "engine/nn/decoder_config.h"

namespace vernier {

/// The linear layers that match one of the globs, by module path. Without any, every one but the head. Throws an Error
/// that names a glob which matches none.
std::set<std::string> choose_linear_layers(const DecoderConfig& config, const std::vector<std::string>& globs);

/// The modules with a weight that one of the globs matches. Throws an Error that names a glob which matches none.
std::set<std::string> choose_modules(const DecoderConfig& config, const std::vector<std::string>& globs);

/// The parameters that training leaves alone: all but those of an adapter's file if there is one, and those that match
/// a glob. Throws an Error if a glob matches nothing, or nothing is left to train.
std::set<std::string> freeze(const std::vector<ParameterSpec>& parameters, const std::vector<std::string>& globs);

} // namespace vernier
