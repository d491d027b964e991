#include "engine/nn/decoder.h"

#include "engine/ops/add.h"
#include "engine/ops/embedding.h"
#include "engine/ops/layout.h"
#include "engine/ops/matmul.h"
#include "engine/ops/norm.h"
#include "engine/ops/rope.h"
#include "engine/ops/scale.h"

namespace vernier {
namespace {

DropoutRates rates_for(const DecoderConfig& config, const DecoderOptions& options) {
    if (options.purpose != Purpose::Train) {
        return {};
    }
    const auto replaced = [&](std::optional<double> rate) { return rate && options.dropout ? options.dropout : rate; };
    return {options.dropout.value_or(config.dropout.attention), replaced(config.dropout.embedding),
            replaced(config.dropout.residual)};
}

} // namespace

Decoder::Decoder(const DecoderConfig& config, const DecoderOptions& options)
    : config_(&config),
      options_(options),
      rates_(rates_for(config, options)),
      adapter_rate_(options.purpose == Purpose::Train && config.lora ? config.lora->dropout : 0),
      ids_(builder_.input(port::ids, options.shape.integers())),
      positions_(builder_.input(port::positions, ids_.type())) {
    const Index context = std::max(options.context, options.shape.row_tokens);
    if (config.has_learned_positions && context > config.context_length) {
        throw bad_input("rows of {} tokens are longer than the {} positions that the model has; lower --seq", context,
                        config.context_length);
    }
    if (rates_.embedding > 0 || rates_.attention > 0 || rates_.residual > 0 || adapter_rate_ > 0) {
        key_ = builder_.input(port::random_key, ops::random_key_type(), Meaning::Control);
        places_ = options.shape.is_ragged() ? std::optional(builder_.input(port::places, ids_.type())) : std::nullopt;
    }
    if (options.purpose == Purpose::Generate) {
        cache_.emplace(builder_, options.shape.rows, context);
    }
}

Tensor Decoder::hidden_states() {
    builder_.set_origin({std::string(config_->base)});
    const Tensor states = config_->body(*this);
    builder_.set_origin({std::string(DecoderConfig::head)});
    if (options_.shape.is_ragged()) {
        return emit(ops::GatherRows(),
                    {states, builder_.input(port::target_tokens, options_.shape.integers(&Counts::targets))})[0];
    }
    return cache_ ? last_token(states) : states;
}

Tensor Decoder::logits(Tensor hidden) {
    const Shape shape{options_.vocabulary.value_or(config_->vocabulary_size), config_->hidden_size};
    const Tensor weight =
        config_->tied_head && embedding_
            ? *embedding_
            : parameter({.name = "weight", .shape = shape, .deviation = config_->init_deviation, .by_token = true});
    return ops::matmul(hidden, weight, {.b = true});
}

Tensor Decoder::targets() {
    return builder_.input(port::targets, options_.shape.integers(&Counts::targets));
}

StagedDecoder Decoder::finish(std::string output, Tensor value) {
    builder_.output(std::move(output), end_stage("", value));
    built_.graph = builder_.finish();
    return std::move(built_);
}

Tensor Decoder::token_table(Shape shape) {
    shape = {options_.vocabulary.value_or(shape[0]), shape[1]};
    return parameter({.name = "weight",
                      .shape = shape,
                      .deviation = config_->init_deviation,
                      .zero_row = config_->padding_id,
                      .by_token = true});
}

Tensor Decoder::embed_tokens(double scale) {
    const ModuleScope scope = module(config_->token_embedding);
    const Tensor table = embedding_.emplace(token_table({config_->vocabulary_size, config_->hidden_size}));
    return ops::scale(ops::embedding(table, ids_, config_->padding_id), scale);
}

Tensor Decoder::embed_tokens(std::string_view name, const Shape& table, double scale) {
    const ModuleScope scope = module(name);
    return ops::scale(ops::embedding(token_table(table), ids_, config_->padding_id), scale);
}

Tensor Decoder::embed_positions(std::string_view name) {
    const ModuleScope scope = module(name);
    const Shape table{config_->context_length, config_->hidden_size};
    return ops::embedding(parameter({.name = "weight", .shape = table, .deviation = config_->init_deviation}),
                          positions_);
}

Tensor Decoder::stack(Tensor x, std::string_view layers, const std::function<Tensor(Tensor, Index)>& layer,
                      std::string_view last, const std::function<Tensor(std::string_view, Tensor)>& final_norm) {
    for (const RotaryPositions& rotary : config_->rotaries) {
        rope_tables_.push_back(ops::rope_table(positions_, rotary.frequencies, rotary.magnitude, DType::F32));
    }
    end_stage(config_->token_embedding, x);
    for (Index i = 0; i < std::ssize(config_->layers); ++i) {
        const ModuleScope scope = module(fmt::format("{}.{}", layers, i));
        x = end_stage("", layer(x, i));
    }
    return end_stage(last, final_norm(last, x));
}

Tensor Decoder::linear(std::string_view name, Tensor x, Index out, bool bias, double init_scale) {
    const ModuleScope scope = module(name);
    const Index in = x.shape().columns();
    const Tensor weight =
        parameter({.name = "weight",
                   .shape = config_->weights_are_in_by_out ? Shape{in, out} : Shape{out, in},
                   .deviation = config_->init_deviation * init_scale,
                   .is_linear = true,
                   .is_projection = !built_.stages.empty()}); // The first stage ends before the layers.
    const Tensor product = ops::matmul(x, weight, {.b = !config_->weights_are_in_by_out});
    const Tensor y = bias ? ops::add_bias(product, parameter({"bias", {out}})) : product;
    const std::optional<Lora>& lora = config_->lora;
    return lora && lora->modules.contains(builder_.origin().module) ? ops::add(y, adapter(*lora, x, out)) : y;
}

/// The scale comes between the two products, where the tensor is smallest.
Tensor Decoder::adapter(const Lora& lora, Tensor x, Index out) {
    const Index in = x.shape().columns();
    const Tensor narrow = [&] {
        const ModuleScope scope = module(Lora::down);
        const Tensor a =
            parameter({.name = "weight", .shape = {lora.rank, in}, .bound = 1 / std::sqrt(in), .is_adapter = true});
        return ops::scale(ops::matmul(dropout(x, adapter_rate_), a, {.b = true}), lora.scale());
    }();
    const ModuleScope scope = module(Lora::up);
    return ops::matmul(narrow, parameter({.name = "weight", .shape = {out, lora.rank}, .is_adapter = true}),
                       {.b = true});
}

Tensor Decoder::rms_norm(std::string_view name, Tensor x, double offset) {
    const ModuleScope scope = module(name);
    return ops::rms_norm(x, parameter({"weight", {x.shape().columns()}, 1 - offset}), config_->norm_epsilon, offset);
}

Tensor Decoder::layer_norm(std::string_view name, Tensor x) {
    const ModuleScope scope = module(name);
    const Tensor weight = parameter({"weight", {x.shape().columns()}, 1});
    return ops::layer_norm(x, weight, parameter({"bias", weight.shape()}), config_->norm_epsilon);
}

/// A checkpoint stores it with the shape [1]. In the graph it is a scalar, which no policy rounds.
Tensor Decoder::stored_scalar(std::string_view name) {
    const Tensor tensor = parameter({.name = std::string(name), .mean = 1, .is_buffer = true});
    built_.parameters.back().shape = {1};
    return tensor;
}

Tensor Decoder::parameter(ParameterSpec spec) {
    const Tensor tensor = builder_.parameter(spec.name, {DType::F32, spec.shape});
    spec.name = builder_.graph()[tensor.id()].name;
    built_.parameters.push_back(std::move(spec));
    return tensor;
}

Tensor Decoder::rotate(Tensor x, const LayerConfig& layer) {
    return ops::rope(x, rope_tables_.at(layer.rotary));
}

Tensor Decoder::attend(Tensor q, Tensor k, Tensor v, const LayerConfig& layer, double softcap) {
    const ops::AttentionOptions options{layer.scale, layer.window, next_site(rates_.attention), softcap,
                                        options_.shape.is_ragged() ? options_.shape.row_tokens : 0};
    if (cache_) {
        return cache_->attend(q, k, v, options);
    }
    return ops::attention(q, k, v, options, key_, options_.shape.is_ragged() ? std::optional(positions_) : std::nullopt,
                          places_);
}

Tensor Decoder::dropout(Tensor x, std::optional<double> rate) {
    return key_ && rate && *rate > 0 ? ops::dropout(x, *key_, next_site(*rate), places_) : x;
}

ops::DropoutSite Decoder::next_site(double rate) {
    return {rate, sites_++, places_ ? options_.shape.row_tokens : 0};
}

/// `name` is empty for the current module itself.
Tensor Decoder::end_stage(std::string_view name, Tensor states) {
    const std::string& current = builder_.origin().module;
    built_.stages.push_back({name.empty() ? current : fmt::format("{}.{}", current, name),
                             std::ssize(builder_.graph().nodes()), states.id()});
    return states;
}

StagedDecoder build_logits(const DecoderConfig& config, const DecoderOptions& options) {
    Decoder decoder(config, options);
    return decoder.finish(port::logits, ops::soft_cap(decoder.logits(decoder.hidden_states()), config.logit_softcap));
}

} // namespace vernier
