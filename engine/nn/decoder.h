#pragma once

#include "engine/data/micro_batch.h"
#include "engine/graph/parameter_spec.h"
#include "engine/graph/purpose.h"
#include "engine/nn/decoder_config.h"
#include "engine/nn/kv_cache.h"

#include <map>

namespace vernier {

struct DecoderOptions {
    Purpose purpose = Purpose::Predict;
    BatchShape shape{1, 1};
    std::optional<double> dropout;   ///< In place of each rate that the architecture has.
    Index context = 0;               ///< For Purpose::Generate: the tokens that the sequences grow to.
    std::optional<Index> vocabulary; ///< The rows of each table that has one for each token, in place of all.
    std::optional<Index> sequences;  ///< In the KV cache, in place of one for each row.
    bool shares_prompts =
        false; ///< Whether a ragged row may be two sequences with one start. See port::sequence_tokens.
    bool switches_adapters = false; ///< See port::adapter_switch.
};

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
    std::vector<ParameterSpec> parameters; ///< In the graph's order. A tied head is not among them.
};

/// Builds a language model's graph. An architecture composes its layers, which take care of adapters, dropout, ragged
/// batches and the KV cache. An objective then adds its loss. Each `name` is that of a submodule of the current one.
class Decoder {
public:
    /// Throws an Error if the model has no positions for that many tokens.
    Decoder(const DecoderConfig& config, const DecoderOptions& options);

    // For objectives.

    /// Runs the architecture, so call it once. In a ragged batch it gives only the tokens that predict a target, in
    /// their order. What is built after it belongs to the head.
    Tensor hidden_states();
    /// Before any soft cap, which a loss applies by itself so that they are never stored.
    Tensor logits(Tensor hidden);
    /// An input with the class that each of the hidden states should predict, or a negative one for none.
    Tensor targets();
    /// A loss that is summed over the targets, with whatever the model adds to it in training.
    Tensor with_auxiliary_loss(Tensor loss);
    /// The graph of another model for the same tokens, as the module `name`. Returns its logits, as logits() does.
    Tensor logits_of(const DecoderConfig& other, std::string_view name);
    [[nodiscard]] Builder& builder() { return builder_; }
    [[nodiscard]] StagedDecoder finish(std::string output, Tensor value);

    // For architectures.

    [[nodiscard]] const DecoderConfig& config() const { return *config_; }
    [[nodiscard]] ModuleScope module(std::string_view name) { return {builder_, name}; }
    Tensor embed_tokens(double scale = 1);
    /// A further table with a row for each token.
    Tensor embed_tokens(std::string_view name, const Shape& table, double scale);
    Tensor embed_positions(std::string_view name);
    /// Ends the embeddings, and calls `layer` for each. Then `final_norm` is applied under the name `last`.
    Tensor stack(Tensor x, std::string_view layers, const std::function<Tensor(Tensor, Index)>& layer,
                 std::string_view last, const std::function<Tensor(std::string_view, Tensor)>& final_norm);

    Tensor linear(std::string_view name, Tensor x, Index out, bool bias = false, double init_scale = 1);
    /// Of a tensor [batch, tokens, slots or 1, in], by the expert that `ids` gives each slot. See ops::GroupedMatMul.
    Tensor expert_linear(std::string_view name, Tensor x, Index out, Tensor ids, bool sums);
    /// The ids and the weights of each token's experts.
    std::pair<Tensor, Tensor> route(Tensor x);
    /// `offset` is added to the weight.
    Tensor rms_norm(std::string_view name, Tensor x, double offset = 0);
    Tensor layer_norm(std::string_view name, Tensor x);
    /// A number that is stored with the weights, and not learned.
    Tensor stored_scalar(std::string_view name);
    Tensor parameter(ParameterSpec spec);

    /// RoPE, on [batch, tokens, heads, head_dim].
    [[nodiscard]] Tensor rotate(Tensor x, const LayerConfig& layer);
    /// Causal attention within each record, from and to [batch, tokens, heads, head_dim].
    Tensor attend(Tensor q, Tensor k, Tensor v, const LayerConfig& layer, double softcap = 0);
    /// Over the last few tokens of each record, from and to [batch, tokens, channels].
    Tensor convolve(std::string_view name, Tensor x, bool bias = false);
    /// ops::DeltaRule, of its first five operands.
    Tensor delta_rule(Tensors operands);
    [[nodiscard]] Tensor positions() const { return positions_; }
    /// The most tokens that a sequence has.
    [[nodiscard]] Index context() const { return std::max(options_.context, options_.shape.row_tokens); }
    Tensor dropout(Tensor x, std::optional<double> rate);
    [[nodiscard]] const DropoutRates& dropout_rates() const { return rates_; }
    /// Names a tensor that later layers read, for when one of those is exported alone.
    void share(Tensor x, std::string kind) { built_.side_inputs.emplace(x.id(), std::move(kind)); }

private:
    /// A table with a row for each token.
    struct TokenTable {
        Tensor weight;
        std::optional<std::pair<Tensor, Tensor>> trained; ///< Lora's token_selector and token_rows.
    };

    TokenTable token_table(ParameterSpec spec);
    Tensor look_up(const TokenTable& table, double scale);
    Tensor adapted(const Lora& lora, Tensor x, Tensor weight, Tensor y);
    Tensor scale_adapter(const Lora& lora, Tensor x);
    Tensor magnitude_scale(const Lora& lora, Tensor weight, Tensor a, Tensor b);
    /// The input of this name, which is made if there is none yet.
    Tensor input(const std::string& name, const TensorType& type);
    /// Each sequence's tokens end to end, and from those the batch's own. They differ only where prompts are shared.
    Tensor by_sequence(Tensor x);
    Tensor by_token(Tensor x);
    ops::DropoutSite next_site(double rate);
    Tensor end_stage(std::string_view name, Tensor states);

    const DecoderConfig* config_;
    DecoderOptions options_;
    DropoutRates rates_;
    double adapter_rate_ = 0;
    Builder builder_;
    Tensor ids_;
    Tensor positions_;
    Tensor sequence_positions_;
    std::optional<Tensor> places_, key_;
    std::optional<TokenTable> embedding_;
    Tensors rope_tables_;
    std::optional<KvCache> cache_;
    Tensors loads_; ///< For each expert, over the layers so far: the sum of its scores, and how often it was chosen.
    Index sites_ = 0;
    StagedDecoder built_;
};

/// The graph of the logits, and where it can be cut. For Purpose::Generate, they are the last token's.
StagedDecoder build_logits(const DecoderConfig& config, const DecoderOptions& options);

inline std::vector<ParameterSpec> decoder_parameters(const DecoderConfig& config) {
    return build_logits(config, {}).parameters;
}

} // namespace vernier
