#pragma once

#include "engine/graph/parameter_spec.h"
#include "engine/graph/purpose.h"
#include "engine/models/decoder_config.h"
#include "engine/passes/training.h"

#include <map>

namespace vernier {

/// The forward graph. Throws an Error if the model has no positions for that many tokens.
Graph build_decoder(const DecoderConfig& config, Purpose purpose, Index batch, Index tokens, DType dtype = DType::F32);

/// For Purpose::Generate: the graph of `chunk` tokens of sequences that grow to `context`.
Graph build_decoder_chunk(const DecoderConfig& config, Index batch, Index chunk, Index context);

/// The embeddings, a layer, the final norm or the head: consecutive nodes of a decoder's graph.
struct Stage {
    std::string name; ///< Of the module whose output `states` is.
    Index end;        ///< The number of nodes up to its last.
    ValueId states;
};

struct StagedDecoder {
    Graph graph;
    std::vector<Stage> stages;
    /// What a layer may read of earlier stages besides their last states, each with a name for its kind.
    std::map<ValueId, std::string> side_inputs;
};

/// The graph for Purpose::Predict, and where it can be cut.
StagedDecoder build_staged_decoder(const DecoderConfig& config, Index batch, Index tokens);

/// In the graph's order. A tied head is not among them.
std::vector<ParameterSpec> decoder_parameters(const DecoderConfig& config);

} // namespace vernier
