#pragma once

#include "engine/graph/graph.h"
#include "engine/models/decoder_config.h"
#include "engine/passes/training.h"

namespace vernier {

/// The decoder's inputs are int32 [batch, tokens], but for the key.
namespace port {
inline constexpr const char* ids = "ids";
inline constexpr const char* positions = "positions";
inline constexpr const char* targets = "targets";       ///< What follows each token. Negative for no loss.
inline constexpr const char* random_key = "random_key"; ///< Present only where there is dropout.
inline constexpr const char* logits = "logits";
} // namespace port

enum class Purpose : std::uint8_t {
    Train,    ///< The summed loss, with dropout.
    Evaluate, ///< The summed loss.
    Predict,  ///< The logits.
    Generate, ///< The logits of the last token, with a KV cache.
};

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
};

/// The graph for Purpose::Predict, and where it can be cut.
StagedDecoder build_staged_decoder(const DecoderConfig& config, Index batch, Index tokens);

/// A parameter, and the distribution that it starts from when there are no weights to load.
struct ParameterSpec {
    std::string name;
    Shape shape;
    double mean = 0;
    double deviation = 0;
    double bound = 0;           ///< If above 0, it is uniform within this of the mean, and not normal.
    Index zero_row = -1;        ///< The padding token's embedding starts as zeros.
    bool is_linear = false;     ///< The weight of a linear layer other than the head.
    bool is_projection = false; ///< One of those in a block.
    bool is_adapter = false;
    bool is_buffer = false; ///< Loaded and saved, but neither trained nor counted.
    bool by_token = false;  ///< It has a row for each token of the vocabulary.

    [[nodiscard]] std::string module() const { return name.substr(0, name.rfind('.')); }
};

/// In the graph's order. A tied head is not among them.
std::vector<ParameterSpec> decoder_parameters(const DecoderConfig& config);
Index count_elements(const std::vector<ParameterSpec>& parameters);

} // namespace vernier
