#pragma once

#include "engine/models/model.h"
#include "engine/nn/decoder_config.h"
#include "engine/passes/sparsity.h"
#include "engine/runtime/executable.h"
#include "engine/runtime/transfer.h"

namespace vernier {

/// The model's bound tensors, and random values where it has none. It prunes those that `sparsity` names.
WeightSource initial_weights(const Model& model, Index seed, const Sparsity& sparsity = {});
/// The parameters that a plan updates, from their masters where they have any. The rest come from `frozen`, since the
/// device may hold them rounded.
WeightSource trained_weights(Executable& training, WeightSource frozen);
/// With each adapter's product added to its layer's weight. The sum is made in fp64, and so rounded only once.
WeightSource merged_weights(const DecoderConfig& config, WeightSource weights);

/// A parameter's elements, with a row for each output, which are quantised by the model's importance if it has one.
/// Blocks that its file has stay as they are.
BlockSource by_importance(const Model& model, const ParameterSpec& spec, BlockSource elements);

/// Fills an executable's parameters and their masters with the initial weights, and any masks with their patterns.
///
/// The plan may hold only some of the parameters. If `tokens` are given, it holds only their rows of the vocabulary.
void load_weights(const Model& model, Executable& executable, Index seed, const Sparsity& sparsity, Monitor& monitor,
                  std::span<const std::int32_t> tokens = {});

/// Puts back the initial values of the parameters that a plan updates.
void reload_trained_weights(const Model& model, Executable& training, Index seed, const Sparsity& sparsity);

} // namespace vernier
