#include "engine/models/decoder.h"

#include "engine/core/error.h"
#include "engine/models/kv_cache.h"
#include "engine/ops/add.h"
#include "engine/ops/attention.h"
#include "engine/ops/cross_entropy.h"
#include "engine/ops/embedding.h"
#include "engine/ops/layout.h"
#include "engine/ops/matmul.h"
#include "engine/ops/rope.h"
#include "engine/ops/scale.h"

#include <cmath>

namespace vernier {
namespace {

class DecoderBuilder {
public:
    DecoderBuilder(const DecoderConfig& config, Purpose purpose, const Shape& tokens, DType dtype, Index context = 0)
        : config_(&config),
          names_(config.names),
          purpose_(purpose),
          dtype_(dtype),
          rates_(purpose == Purpose::Train ? config.dropout : DropoutRates{}),
          adapter_rate_(purpose == Purpose::Train && config.lora ? config.lora->dropout : 0),
          ids_(builder_.input(port::ids, {DType::I32, tokens})),
          positions_(builder_.input(port::positions, ids_.type())) {
        context = std::max(context, tokens.columns());
        if (config.has_learned_positions() && context > config.context_length) {
            throw bad_input("rows of {} tokens are longer than the {} positions that the model has; lower --seq",
                            context, config.context_length);
        }
        if (rates_.embedding > 0 || rates_.attention > 0 || rates_.residual > 0 || adapter_rate_ > 0) {
            key_ = builder_.input(port::random_key, ops::random_key_type());
        }
        if (purpose == Purpose::Generate) {
            cache_.emplace(builder_, tokens[0], context);
        }
        head(body());
    }

    [[nodiscard]] Graph finish() { return builder_.finish(); }
    [[nodiscard]] const std::vector<ParameterSpec>& parameters() const { return parameters_; }
    [[nodiscard]] const std::vector<Stage>& stages() const { return stages_; }

    [[nodiscard]] std::map<ValueId, std::string> side_inputs() const {
        std::map<ValueId, std::string> names;
        for (const Tensor& input : per_layer_inputs_) {
            names.emplace(input.id(), "per_layer_input");
        }
        for (const auto& [k, v] : keys_and_values_) {
            names.insert({{k.id(), "shared_keys"}, {v.id(), "shared_values"}});
        }
        return names;
    }

private:
    struct Hidden {
        Tensor states;
        Tensor token_table;
    };

    struct KeysAndValues {
        Tensor k;
        Tensor v;
    };

    Hidden body() {
        const ModuleScope scope(builder_, names_.base);
        const Index width = config_->hidden_size;
        auto [x, token_table] = embed(names_.token_embedding, ids_, {config_->vocabulary_size, width},
                                      config_->padding_id, config_->embedding_scale);
        if (config_->has_learned_positions()) {
            x = ops::add(x, embed(names_.position_embedding, positions_, {config_->context_length, width}).states);
        }
        for (const RotaryPositions& rotary : config_->rotaries) {
            rope_tables_.push_back(ops::rope_table(positions_, rotary.frequencies, rotary.magnitude, dtype_));
        }
        x = dropout(x, rates_.embedding);
        if (config_->per_layer.width > 0) {
            per_layer_inputs_ = per_layer_inputs(x);
        }
        end_stage(names_.token_embedding, x);
        for (Index i = 0; i < std::ssize(config_->layers); ++i) {
            const std::string name = fmt::format("{}.{}", names_.layers, i);
            x = end_stage(name, block(name, i, x));
        }
        return {end_stage(names_.final_norm, norm(names_.final_norm, x)), token_table};
    }

    Tensor block(std::string_view name, Index index, Tensor x) {
        const ModuleScope scope(builder_, name);
        x = ops::add(x, norm(names_.attention_out_norm, attention(norm(names_.attention_norm, x), index)));
        x = ops::add(x, norm(names_.mlp_out_norm, mlp(norm(names_.mlp_norm, x), config_->layers[index].mlp_size)));
        if (!per_layer_inputs_.empty()) {
            x = ops::add(x, per_layer_branch(x, per_layer_inputs_[index]));
        }
        return names_.layer_scalar.empty() ? x : ops::scale(x, stored_scalar(names_.layer_scalar));
    }

    void head(const Hidden& hidden) {
        const ModuleScope scope(builder_, names_.head);
        const Tensor weight = config_->tied_head ? hidden.token_table
                                                 : parameter({.name = "weight",
                                                              .shape = hidden.token_table.shape(),
                                                              .deviation = config_->init_deviation,
                                                              .by_token = true});
        const Tensor logits = ops::matmul(cache_ ? last_token(hidden.states) : hidden.states, weight, {.b = true});
        if (purpose_ == Purpose::Predict || purpose_ == Purpose::Generate) {
            builder_.output(port::logits, end_stage("", ops::soft_cap(logits, config_->logit_softcap)));
        } else {
            const Tensor targets = builder_.input(port::targets, ids_.type());
            builder_.output(port::loss, ops::cross_entropy(logits, targets, config_->logit_softcap));
        }
    }

    Tensor attention(Tensor x, Index index) {
        const ModuleScope scope(builder_, names_.attention);
        const LayerConfig& layer = config_->layers[index];
        const Tensors qkv = project_qkv(x, layer);
        const Tensor q = rotate(norm(names_.q_norm, split_heads(qkv[0], layer)), layer);
        const auto [k, v] = keys_and_values_.emplace_back(layer.kv_source ? keys_and_values_[*layer.kv_source]
                                                                          : finish_kv(qkv[1], qkv[2], layer));
        const Tensor mixed =
            attend(q, k, v, {layer.scale, layer.window, next_site(rates_.attention), config_->attention_softcap});
        return write_residual(names_.attention_out, ops::reshape(mixed, qkv[0].shape()), config_->attention_out_bias);
    }

    Tensor attend(Tensor q, Tensor k, Tensor v, const ops::AttentionOptions& options) {
        if (cache_) {
            return cache_->attend(q, k, v, options);
        }
        return ops::attention(q, k, v, options, key_, config_->packs_rows ? std::optional(positions_) : std::nullopt);
    }

    /// Only q, for a layer that reads another's keys and values.
    Tensors project_qkv(Tensor x, const LayerConfig& layer) {
        const Index q_width = checked_product(config_->heads, layer.head_dim);
        const Index kv_width = layer.kv_heads * layer.head_dim;
        const bool bias = config_->qkv_bias;
        if (!names_.qkv.empty()) {
            return ops::split(linear(names_.qkv, x, q_width + 2 * kv_width, bias), {q_width, kv_width, kv_width});
        }
        const Tensor q = linear(names_.q, x, q_width, bias);
        if (layer.kv_source) {
            return {q};
        }
        const Tensor k = linear(names_.k, x, kv_width, bias);
        return {q, k, layer.values_are_keys ? k : linear(names_.v, x, kv_width, bias)};
    }

    KeysAndValues finish_kv(Tensor k, Tensor v, const LayerConfig& layer) {
        return {rotate(norm(names_.k_norm, split_heads(k, layer)), layer),
                weightless_norm(names_.v_norm, split_heads(v, layer))};
    }

    Tensor mlp(Tensor x, Index size) {
        const ModuleScope scope(builder_, names_.mlp);
        const auto widen = [&](std::string_view name) { return linear(name, x, size, config_->mlp_bias); };
        if (names_.gate.empty()) {
            return write_residual(names_.down, ops::activate(widen(names_.up), config_->activation), config_->mlp_bias);
        }
        const Tensor gate = widen(names_.gate);
        return write_residual(names_.down, ops::gate(gate, widen(names_.up), config_->activation), config_->mlp_bias);
    }

    /// One for each layer: a blend of its own embedding of the token and a projection of the main one.
    Tensors per_layer_inputs(Tensor embedded) {
        const auto [rows, width] = config_->per_layer;
        const Index layers = std::ssize(config_->layers);
        const Index all = checked_product(layers, width);
        const Tensor own =
            embed(names_.per_layer.embedding, ids_, {rows, all}, config_->padding_id, std::sqrt(width)).states;
        Tensor projected = linear(names_.per_layer.projection, embedded, all, false);
        projected = ops::scale(projected, 1 / std::sqrt(config_->hidden_size));
        projected = norm(names_.per_layer.projection_norm,
                         ops::reshape(projected, own.shape().with_columns(layers).with_appended(width)));
        const Tensor blend = ops::scale(ops::add(ops::reshape(projected, own.shape()), own), std::sqrt(0.5));
        return ops::split(blend, std::vector(layers, width));
    }

    Tensor per_layer_branch(Tensor x, Tensor input) {
        const Tensor gate = linear(names_.per_layer.gate, x, config_->per_layer.width, false);
        const Tensor gated = ops::gate(gate, input, config_->activation);
        return norm(names_.per_layer.out_norm, write_residual(names_.per_layer.out, gated, false));
    }

    Tensor write_residual(std::string_view name, Tensor x, bool bias) {
        return dropout(linear(name, x, config_->hidden_size, bias, config_->residual_init_scale), rates_.residual);
    }

    Hidden embed(std::string_view name, Tensor ids, const Shape& shape, Index padding_id = -1, double scale = 1) {
        const ModuleScope scope(builder_, name);
        const Tensor table = parameter({.name = "weight",
                                        .shape = shape,
                                        .deviation = config_->init_deviation,
                                        .zero_row = padding_id,
                                        .by_token = ids.id() == ids_.id()});
        return {ops::scale(ops::embedding(table, ids, padding_id), scale), table};
    }

    Tensor linear(std::string_view name, Tensor x, Index out, bool bias, double init_scale = 1) {
        const ModuleScope scope(builder_, name);
        const Index in = x.shape().columns();
        const Shape shape = config_->weights_are_in_by_out ? Shape{in, out} : Shape{out, in};
        const Tensor weight = parameter({.name = "weight",
                                         .shape = shape,
                                         .deviation = config_->init_deviation * init_scale,
                                         .is_linear = true,
                                         .is_projection = !stages_.empty()}); // The first stage ends before the blocks.
        const Tensor product = ops::matmul(x, weight, {.b = !config_->weights_are_in_by_out});
        const Tensor y = bias ? ops::add_bias(product, parameter({"bias", {out}})) : product;
        const std::optional<Lora>& lora = config_->lora;
        return lora && lora->modules.contains(builder_.origin().module) ? ops::add(y, adapter(*lora, x, out)) : y;
    }

    /// The scale comes between the two products, where the tensor is smallest.
    Tensor adapter(const Lora& lora, Tensor x, Index out) {
        const Index in = x.shape().columns();
        const Tensor narrow = [&] {
            const ModuleScope scope(builder_, Lora::down);
            const Tensor a =
                parameter({.name = "weight", .shape = {lora.rank, in}, .bound = 1 / std::sqrt(in), .is_adapter = true});
            return ops::scale(ops::matmul(dropout(x, adapter_rate_), a, {.b = true}), lora.scale());
        }();
        const ModuleScope scope(builder_, Lora::up);
        return ops::matmul(narrow, parameter({.name = "weight", .shape = {out, lora.rank}, .is_adapter = true}),
                           {.b = true});
    }

    Tensor norm(std::string_view name, Tensor x) {
        if (name.empty()) {
            return x;
        }
        const ModuleScope scope(builder_, name);
        const Tensor weight = parameter({"weight", {x.shape().columns()}, 1 - config_->norm_offset});
        if (config_->norm == ops::NormKind::Rms) {
            return ops::rms_norm(x, weight, config_->norm_epsilon, config_->norm_offset);
        }
        return ops::layer_norm(x, weight, parameter({"bias", weight.shape()}), config_->norm_epsilon);
    }

    Tensor weightless_norm(std::string_view name, Tensor x) {
        if (name.empty()) {
            return x;
        }
        const ModuleScope scope(builder_, name);
        return ops::weightless_rms_norm(x, config_->norm_epsilon);
    }

    [[nodiscard]] static Tensor split_heads(Tensor x, const LayerConfig& layer) {
        const Shape shape = x.shape();
        return ops::reshape(x, shape.with_columns(shape.columns() / layer.head_dim).with_appended(layer.head_dim));
    }

    [[nodiscard]] Tensor rotate(Tensor x, const LayerConfig& layer) const {
        return rope_tables_.empty() ? x : ops::rope(x, rope_tables_[layer.rotary]);
    }

    ops::DropoutSite next_site(double rate) { return {rate, sites_++}; }

    Tensor dropout(Tensor x, std::optional<double> rate) {
        return key_ && rate && *rate > 0 ? ops::dropout(x, *key_, next_site(*rate)) : x;
    }

    Tensor parameter(ParameterSpec spec) {
        const Tensor tensor = builder_.parameter(spec.name, {dtype_, spec.shape});
        spec.name = builder_.graph()[tensor.id()].name;
        parameters_.push_back(std::move(spec));
        return tensor;
    }

    /// A checkpoint stores it with the shape [1]. In the graph it is a scalar, which no policy rounds.
    Tensor stored_scalar(std::string_view name) {
        const Tensor tensor = parameter({.name = std::string(name), .mean = 1, .is_buffer = true});
        parameters_.back().shape = {1};
        return tensor;
    }

    /// `name` is that of a submodule of the current module, or empty for that module itself.
    Tensor end_stage(std::string_view name, Tensor states) {
        const std::string& module = builder_.origin().module;
        stages_.push_back({name.empty() ? module : fmt::format("{}.{}", module, name),
                           std::ssize(builder_.graph().nodes()), states.id()});
        return states;
    }

    const DecoderConfig* config_;
    ModuleNames names_;
    Purpose purpose_;
    DType dtype_;
    DropoutRates rates_;
    double adapter_rate_;
    Builder builder_;
    Tensor ids_;
    Tensor positions_;
    std::optional<Tensor> key_;
    Tensors rope_tables_;
    Tensors per_layer_inputs_;
    std::vector<KeysAndValues> keys_and_values_; ///< Of each layer so far.
    std::optional<KvCache> cache_;
    Index sites_ = 0;
    std::vector<ParameterSpec> parameters_;
    std::vector<Stage> stages_;
};

} // namespace

Graph build_decoder(const DecoderConfig& config, Purpose purpose, Index batch, Index tokens, DType dtype) {
    return DecoderBuilder(config, purpose, {batch, tokens}, dtype).finish();
}

Graph build_decoder_chunk(const DecoderConfig& config, Index batch, Index chunk, Index context) {
    return DecoderBuilder(config, Purpose::Generate, {batch, chunk}, DType::F32, context).finish();
}

StagedDecoder build_staged_decoder(const DecoderConfig& config, Index batch, Index tokens) {
    DecoderBuilder builder(config, Purpose::Predict, {batch, tokens}, DType::F32);
    return {builder.finish(), builder.stages(), builder.side_inputs()};
}

std::vector<ParameterSpec> decoder_parameters(const DecoderConfig& config) {
    return DecoderBuilder(config, Purpose::Predict, {1, 1}, DType::F32).parameters();
}

} // namespace vernier
