#include "engine/nn/decoder.h"

#include "engine/ops/add.h"
#include "engine/ops/einsum.h"
#include "engine/ops/embedding.h"
#include "engine/ops/layout.h"
#include "engine/ops/matmul.h"
#include "engine/ops/norm.h"
#include "engine/ops/recurrence.h"
#include "engine/ops/rope.h"
#include "engine/ops/scale.h"
#include "engine/ops/term.h"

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

/// At worst, each token is in two.
TensorType sequence_integers(const BatchShape& shape) {
    return {DType::I32, Shape{1, 2 * shape.tokens}.with_ragged(1, &Counts::sequence_tokens)};
}

/// Of a tensor [1, tokens, ...].
Tensor gather_tokens(Tensor x, Tensor tokens) {
    const Shape from = x.shape();
    Shape to = tokens.shape();
    for (Index axis = 2; axis < from.rank(); ++axis) {
        to = to.with_appended(from[axis]);
    }
    const Shape flat = Shape{1, from[1], from.elements() / from[1]}.with_ragged(1, from.count());
    return ops::reshape(emit(ops::GatherRows(), {ops::reshape(x, flat), tokens})[0], to);
}

Tensor as_column(Tensor x) {
    return ops::reshape(x, x.shape().with_appended(1));
}

} // namespace

Decoder::Decoder(const DecoderConfig& config, const DecoderOptions& options)
    : config_(&config),
      options_(options),
      rates_(rates_for(config, options)),
      adapter_rate_(options.purpose == Purpose::Train && config.lora ? config.lora->dropout : 0),
      ids_(builder_.input(port::ids, options.shape.integers())),
      positions_(builder_.input(port::positions, ids_.type())),
      sequence_positions_(options.shares_prompts
                              ? builder_.input(port::sequence_positions, sequence_integers(options.shape))
                              : positions_) {
    if (config.has_learned_positions && context() > config.context_length) {
        throw bad_input("rows of {} tokens are longer than the {} positions that the model has; lower --seq", context(),
                        config.context_length);
    }
    if (rates_.embedding > 0 || rates_.attention > 0 || rates_.residual > 0 || adapter_rate_ > 0) {
        key_ = builder_.input(port::random_key, ops::random_key_type(), Meaning::Control);
        places_ = options.shape.is_ragged() ? std::optional(builder_.input(port::places, ids_.type())) : std::nullopt;
    }
    if (options.purpose == Purpose::Generate) {
        cache_.emplace(positions_, options.sequences.value_or(options.shape.rows), context());
    }
}

Tensor Decoder::hidden_states() {
    builder_.set_origin({std::string(config_->base)});
    const Tensor states = config_->body(*this);
    builder_.set_origin({std::string(DecoderConfig::head)});
    if (options_.shape.is_ragged()) {
        return emit(ops::GatherRows(),
                    {states, input(port::target_tokens, options_.shape.integers(&Counts::targets))})[0];
    }
    return cache_ ? last_token(states) : states;
}

Tensor Decoder::logits(Tensor hidden) {
    const TokenTable head =
        config_->tied_head && embedding_
            ? *embedding_
            : token_table({.shape = {config_->vocabulary_size, config_->hidden_size},
                           .starts_as = config_->head_was_tied ? config_->embedding_module() + ".weight" : ""});
    hidden = ops::scale(hidden, config_->logit_scale); // Here, the head stays next to its loss.
    const Tensor frozen = ops::matmul(hidden, head.weight, {.b = true});
    if (!head.trained) {
        return frozen;
    }
    const auto [selector, rows] = *head.trained;
    return ops::add(frozen, ops::matmul(ops::matmul(hidden, rows, {.b = true}), selector, {.b = true}));
}

Tensor Decoder::targets() {
    return input(port::targets, options_.shape.integers(&Counts::targets));
}

/// The Switch Transformer's loss (Fedus et al., 2022), over all layers together, as transformers has it.
Tensor Decoder::with_auxiliary_loss(Tensor loss) {
    if (loads_.empty()) {
        return loss;
    }
    const ExpertConfig& experts = config_->experts;
    const Tensor is_target = ops::elementwise([](ops::Term target) { return target > -0.5; }, as_column(targets()));
    const Tensor count = ops::reshape(ops::matmul(is_target, is_target, {.a = true}), {1});
    const auto term = [&](ops::Term scores, ops::Term chosen, ops::Term slots, ops::Term targets_in_all) {
        const ops::Term tokens = 1 / static_cast<double>(experts.routing.slots) * at_least(1, slots);
        return experts.balance_weight * static_cast<double>(experts.count) * targets_in_all * (scores / tokens) *
               (chosen / tokens);
    };
    return ops::add(
        loss, ops::sum_to({ops::elementwise(term, loads_[0], loads_[1], ops::sum_to({loads_[1]}, {1}), count)}, {}));
}

Tensor Decoder::logits_of(const DecoderConfig& other, std::string_view name) {
    Decoder decoder(other, {Purpose::Evaluate, options_.shape});
    const Tensor result = decoder.logits(decoder.hidden_states());
    const Graph& graph = decoder.builder_.graph();
    const Origin outer = builder_.origin();
    std::map<ValueId, Tensor> copies;
    for (const ValueId id : graph.sources(Role::Input)) {
        copies.emplace(id, input(graph[id].name, graph[id].type));
    }
    for (const ValueId id : graph.sources(Role::Parameter)) {
        builder_.set_origin({fmt::format("{}.{}", name, graph[id].origin.module)});
        copies.emplace(id,
                       builder_.source(fmt::format("{}.{}", name, graph[id].name), graph[id].type, Role::Parameter));
    }
    for (const Node& node : graph.nodes()) {
        Tensors operands;
        std::ranges::transform(node.inputs, std::back_inserter(operands), [&](ValueId id) { return copies.at(id); });
        builder_.set_origin({fmt::format("{}.{}", name, node.origin.module)});
        for (std::size_t i = 0; const Tensor& output : builder_.apply(node.op, operands)) {
            copies.emplace(node.outputs[i++], output);
        }
    }
    builder_.set_origin(outer);
    return copies.at(result.id());
}

Tensor Decoder::input(const std::string& name, const TensorType& type) {
    const std::optional<ValueId> found = builder_.graph().find(name);
    return found ? Tensor(builder_, *found) : builder_.input(name, type);
}

Tensor Decoder::by_sequence(Tensor x) {
    return options_.shares_prompts ? gather_tokens(x, input(port::sequence_tokens, sequence_positions_.type())) : x;
}

Tensor Decoder::by_token(Tensor x) {
    return options_.shares_prompts ? gather_tokens(x, input(port::token_places, ids_.type())) : x;
}

StagedDecoder Decoder::finish(std::string output, Tensor value) {
    builder_.output(std::move(output), end_stage("", value));
    built_.graph = builder_.finish();
    return std::move(built_);
}

Decoder::TokenTable Decoder::token_table(ParameterSpec spec) {
    const Index rows = options_.vocabulary.value_or(spec.shape[0]);
    const Index width = spec.shape[1];
    spec.name = "weight";
    spec.shape = {rows, width};
    spec.deviation = config_->init_deviation;
    spec.by_token = true;
    spec.added_rows = config_->added_tokens;
    TokenTable table{parameter(std::move(spec))};
    if (const std::optional<Lora>& lora = config_->lora;
        lora && lora->token_modules.contains(builder_.origin().module)) {
        const Index count = std::ssize(lora->tokens);
        const Tensor selector = parameter({.name = std::string(Lora::token_selector),
                                           .shape = {rows, count},
                                           .is_adapter = true,
                                           .is_buffer = true,
                                           .by_token = true});
        table.trained = {
            selector, parameter({.name = std::string(Lora::token_rows), .shape = {count, width}, .is_adapter = true})};
    }
    return table;
}

Tensor Decoder::look_up(const TokenTable& table, double scale) {
    Tensor found = ops::embedding(table.weight, ids_, config_->padding_id);
    if (table.trained) {
        found = ops::add(found, ops::matmul(ops::embedding(table.trained->first, ids_), table.trained->second));
    }
    return ops::scale(found, scale);
}

Tensor Decoder::embed_tokens(double scale) {
    const ModuleScope scope = module(config_->token_embedding);
    const Shape shape{config_->vocabulary_size, config_->hidden_size};
    return look_up(embedding_.emplace(token_table({.shape = shape, .zero_row = config_->padding_id})), scale);
}

Tensor Decoder::embed_tokens(std::string_view name, const Shape& table, double scale) {
    const ModuleScope scope = module(name);
    const Shape shape{table[0] + config_->added_tokens, table[1]};
    return look_up(token_table({.shape = shape, .zero_row = config_->padding_id}), scale);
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
        const bool is_long = !rotary.long_frequencies.empty() && context() > rotary.original_length;
        rope_tables_.push_back(ops::rope_table(positions_, is_long ? rotary.long_frequencies : rotary.frequencies,
                                               rotary.magnitude, DType::F32));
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
    const auto biased = [&](Tensor y) { return bias ? ops::add_bias(y, parameter({"bias", {out}})) : y; };
    const std::optional<Lora>& lora = config_->lora;
    if (!lora || !lora->modules.contains(builder_.origin().module)) {
        return biased(product);
    }
    // A magnitude leaves the bias alone. With none, the bias comes first, where it fuses with the product.
    return lora->has_magnitudes ? biased(adapted(*lora, x, weight, product))
                                : adapted(*lora, x, weight, biased(product));
}

/// `y` is the frozen layer's output. The scale comes between the two products, where the tensor is smallest.
Tensor Decoder::adapted(const Lora& lora, Tensor x, Tensor weight, Tensor y) {
    const Index in = x.shape().columns();
    const auto [a, dropped, narrow] = [&] {
        const ModuleScope scope = module(Lora::down);
        const Tensor down =
            parameter({.name = "weight", .shape = {lora.rank, in}, .bound = 1 / std::sqrt(in), .is_adapter = true});
        const Tensor kept = dropout(x, adapter_rate_);
        return std::tuple(down, kept, scale_adapter(lora, ops::matmul(kept, down, {.b = true})));
    }();
    const auto [b, update] = [&, low_rank = narrow] {
        const ModuleScope scope = module(Lora::up);
        const Tensor up = parameter({.name = "weight", .shape = {y.shape().columns(), lora.rank}, .is_adapter = true});
        return std::pair(up, ops::matmul(low_rank, up, {.b = true}));
    }();
    if (!lora.has_magnitudes) {
        return ops::add(y, update);
    }
    const Tensor scale = magnitude_scale(lora, weight, a, b);
    if (adapter_rate_ == 0) {
        return ops::multiply(ops::add(y, update), scale);
    }
    // As in PEFT, all that the adapter changes is computed from the input that has been dropped out.
    const Tensor frozen = ops::matmul(dropped, weight, {.b = !config_->weights_are_in_by_out});
    return ops::add(ops::multiply(ops::add(frozen, update), scale), ops::add(y, ops::scale(frozen, -1)));
}

Tensor Decoder::scale_adapter(const Lora& lora, Tensor x) {
    return options_.switches_adapters
               ? emit(ops::Scale(lora.scale()), {x, input(port::adapter_switch, {DType::F32, {}})})[0]
               : ops::scale(x, lora.scale());
}

/// PEFT stores the experts' A as [experts rank, in], and their B as [out, rank experts].
Tensor Decoder::expert_linear(std::string_view name, Tensor x, Index out, Tensor ids, bool sums) {
    const ModuleScope scope = module(name);
    const Index experts = config_->experts.count;
    const Index in = x.shape().columns();
    const Tensor weight = parameter(
        {.name = "weight", .shape = {experts, out, in}, .deviation = config_->init_deviation, .is_linear = true});
    const Tensor y = emit(ops::GroupedMatMul(sums), {x, weight, ids})[0];
    const std::optional<Lora>& lora = config_->lora;
    if (!lora || !lora->modules.contains(builder_.origin().module)) {
        return y;
    }
    if (lora->has_magnitudes || lora->dropout > 0) {
        throw bad_input(
            "as in PEFT, the adapters of experts take neither DoRA nor dropout; leave them out of --lora-targets");
    }
    const Index rank = lora->rank;
    const Tensor narrow = [&] {
        const ModuleScope down = module(Lora::down);
        const Tensor a = parameter(
            {.name = "weight", .shape = {experts * rank, in}, .bound = 1 / std::sqrt(in), .is_adapter = true});
        return scale_adapter(*config_->lora,
                             emit(ops::GroupedMatMul(false), {x, ops::reshape(a, {experts, rank, in}), ids})[0]);
    }();
    const ModuleScope up = module(Lora::up);
    const Tensor b = parameter({.name = "weight", .shape = {out, rank * experts}, .is_adapter = true});
    const std::vector<Index> loops{experts, out, rank};
    const ops::Einsum by_expert({loops, {ops::plain_access(loops, {1, 2, 0})}, ops::plain_access(loops, {0, 1, 2})});
    return ops::add(y, emit(ops::GroupedMatMul(sums),
                            {narrow, emit(by_expert, {ops::reshape(b, {out, rank, experts})})[0], ids})[0]);
}

std::pair<Tensor, Tensor> Decoder::route(Tensor x) {
    const ExpertConfig& experts = config_->experts;
    Tensors operands{[&] {
        const ModuleScope scope = module("gate");
        return ops::matmul(x,
                           parameter({.name = "weight",
                                      .shape = {experts.count, x.shape().columns()},
                                      .deviation = config_->init_deviation}),
                           {.b = true});
    }()};
    if (experts.has_bias) {
        operands.push_back(parameter({.name = "expert_bias", .shape = {experts.count}, .is_buffer = true}));
    }
    ops::Routing routing = experts.routing;
    routing.shows_load = experts.balance_weight > 0 && options_.purpose == Purpose::Train;
    const Tensors routed = emit(ops::Route(routing), operands);
    for (std::size_t i = 0; i < 2 && routing.shows_load; ++i) {
        const Tensor counts =
            ops::elementwise([](ops::Term flag) { return flag > 0; }, as_column(input(port::is_token, ids_.type())));
        const Tensor load =
            ops::reshape(ops::matmul(counts, routed[ops::Route::Scores + i], {.a = true}), {experts.count});
        i < loads_.size() ? loads_[i] = ops::elementwise(std::plus(), loads_[i], load) : loads_.emplace_back(load);
    }
    return {routed[ops::Route::Ids], routed[ops::Route::Weights]};
}

/// For each output, its magnitude over the norm of W + s B A, through which no gradient passes. The norm's square is
/// |W|^2 + 2 s <B, W A'> + s^2 <B, B A A'>, so that nothing as large as W is ever stored.
Tensor Decoder::magnitude_scale(const Lora& lora, Tensor weight, Tensor a, Tensor b) {
    using ops::Code;
    const std::vector<Index> loops{b.shape()[0], lora.rank};
    const auto dot_with_b = [&](Tensor x, const std::vector<Index>& axes) {
        const ops::LoopNest nest{
            loops, {ops::plain_access(loops, {0, 1}), ops::plain_access(loops, axes)}, ops::plain_access(loops, {0})};
        return emit(ops::Einsum(nest), {b, x})[0];
    };
    const Shape shape{b.shape()[0]};
    const Tensors inputs{
        parameter({.name = std::string(Lora::magnitude), .shape = shape, .is_adapter = true}),
        parameter({.name = std::string(Lora::squared_norms), .shape = shape, .is_adapter = true, .is_buffer = true}),
        dot_with_b(ops::matmul(a, weight, {.b = !config_->weights_are_in_by_out}), {1, 0}),
        dot_with_b(ops::matmul(b, ops::matmul(a, a, {.b = true})), {0, 1})};
    ops::Formula f;
    const Index magnitude = f.input(0);
    Index square = f.input(1);
    for (const auto& [number, factor] : {std::pair{2, 2 * lora.scale()}, {3, lora.scale() * lora.scale()}}) {
        const Index term = f.input(number);
        square = f.apply(Code::Add, square, f.apply(Code::Multiply, term, f.constant(factor)));
    }
    return ops::map(builder_, f, f.apply(Code::Divide, magnitude, f.apply(Code::Detach, f.apply(Code::Sqrt, square))),
                    inputs, shape);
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
    spec.is_saved = config_->lora && !spec.is_buffer && config_->lora->saved_modules.contains(spec.module());
    built_.parameters.push_back(std::move(spec));
    return tensor;
}

Tensor Decoder::rotate(Tensor x, const LayerConfig& layer) {
    if (layer.rotary < 0) {
        return x;
    }
    const Tensor table = rope_tables_.at(layer.rotary);
    const Index rotated = table.shape().columns();
    if (rotated == layer.head_dim) {
        return ops::rope(x, table);
    }
    const Tensors parts = ops::split(x, {rotated, layer.head_dim - rotated});
    return ops::concat({ops::rope(parts[0], table), parts[1]});
}

Tensor Decoder::attend(Tensor q, Tensor k, Tensor v, const LayerConfig& layer, double softcap) {
    const ops::AttentionOptions options{layer.scale, layer.window, next_site(rates_.attention), softcap,
                                        options_.shape.is_ragged() && !cache_ ? options_.shape.row_tokens : 0};
    if (cache_) {
        return cache_->attend(q, k, v, options);
    }
    const Tensors qkv{by_sequence(q), by_sequence(k), by_sequence(v)};
    return by_token(ops::attention(qkv[0], qkv[1], qkv[2], options, key_,
                                   options_.shape.is_ragged() ? std::optional(sequence_positions_) : std::nullopt,
                                   places_));
}

Tensor Decoder::convolve(std::string_view name, Tensor x, bool bias) {
    const ModuleScope scope = module(name);
    const Index channels = x.shape().columns();
    const Tensor weight = parameter(
        {.name = "weight", .shape = {channels, 1, config_->convolution_taps}, .deviation = config_->init_deviation});
    const Tensor y = cache_
                         ? cache_->convolve(x, weight)
                         : by_token(emit(ops::CausalConvolution(), {by_sequence(x), weight, sequence_positions_})[0]);
    return bias ? ops::add_bias(y, parameter({"bias", {channels}})) : y;
}

Tensor Decoder::delta_rule(Tensors operands) {
    if (cache_) {
        return cache_->delta_rule(std::move(operands));
    }
    std::ranges::transform(operands, operands.begin(), [&](Tensor x) { return by_sequence(x); });
    operands.push_back(sequence_positions_);
    return by_token(emit(ops::DeltaRule{}, operands)[0]);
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
