#pragma once

#include "engine/models/model.h"
#include "engine/nn/decoder_config.h"

namespace vernier {

/// Adds to the weights that a decoder's files hold: rows for new tokens, a head that was tied, the buffers of its
/// adapters, and the start of those adapters' parameters that begin as some of the model's own.
WeightSource with_derived_weights(const DecoderConfig& config, const StoredTensors& stored, WeightSource weights);

/// Of the weights of each output of a linear layer.
std::vector<double> squared_norms(const BlockSource& weight, const Shape& shape, bool is_in_by_out);

} // namespace vernier
