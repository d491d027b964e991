#include "engine/planner/adaptation.h"

#include "engine/core/quantization.h"
#include "engine/core/strings.h"
#include "engine/formats/text.h"
#include "engine/models/lora.h"
#include "engine/text/chat/tokenizer_files.h"
#include "engine/text/tokenizer/tokenizer.h"

namespace vernier {
namespace {

std::set<std::string> targets_of(const RunOptions& options, const DecoderConfig& config) {
    try {
        return choose_linear_layers(config, comma_separated(options.lora_targets));
    } catch (const Error& error) {
        throw error.at("--lora-targets");
    }
}

std::set<std::string> saved_modules_of(const RunOptions& options, const DecoderConfig& config) {
    try {
        return choose_modules(config, comma_separated(options.modules_to_save));
    } catch (const Error& error) {
        throw error.at("--modules-to-save");
    }
}

Lora new_lora(const RunOptions& options, Index rank, const std::vector<Index>& tokens, const DecoderConfig& config) {
    Lora lora{.rank = rank,
              .alpha = options.lora_alpha.value_or(2 * rank),
              .modules = targets_of(options, config),
              .has_magnitudes = options.dora,
              .saved_modules = saved_modules_of(options, config)};
    const auto is_saved = [&](const std::string& module) { return lora.saved_modules.contains(module); };
    if (std::erase_if(lora.modules, is_saved) > 0 && lora.modules.empty()) {
        throw bad_input(
            "--modules-to-save leaves no layer for an adapter; to train only those, use --freeze with no --lora");
    }
    if (!tokens.empty()) {
        const std::string head(DecoderConfig::head);
        const bool stays_tied = config.tied_head && is_saved(head) == is_saved(config.embedding_module());
        lora.token_modules = {config.embedding_module(), stays_tied ? config.embedding_module() : head};
        std::erase_if(lora.token_modules, is_saved);
        lora.tokens = lora.token_modules.empty() ? std::vector<Index>{} : tokens;
    }
    return lora;
}

void require_same_extras(const RunOptions& options, const Lora& stored, const std::vector<Index>& tokens,
                         const DecoderConfig& config) {
    const bool trains_tokens = tokens.empty() || tokens == stored.tokens ||
                               (stored.tokens.empty() && stored.saved_modules.contains(config.embedding_module()));
    if ((options.dora && !stored.has_magnitudes) || !trains_tokens ||
        (!options.modules_to_save.empty() && saved_modules_of(options, config) != stored.saved_modules)) {
        throw bad_input("{}: --dora, --modules-to-save and --add-tokens cannot change an adapter; merge it with "
                        "`vernier export`, and add another",
                        options.adapter);
    }
}

void require_agreement(const RunOptions& options, const Lora& stored, const DecoderConfig& config) {
    if (options.lora.value_or(stored.rank) != stored.rank ||
        options.lora_alpha.value_or(stored.alpha) != stored.alpha ||
        (!options.lora_targets.empty() && targets_of(options, config) != stored.modules)) {
        throw bad_input("{}: this adapter has rank {} and alpha {} on {} layers, which --lora, --lora-alpha and "
                        "--lora-targets cannot change; leave them out to train it further, or merge it with `vernier "
                        "export` to add another",
                        options.adapter, stored.rank, stored.alpha, stored.modules.size());
    }
}

std::set<std::string> frozen_among(const std::vector<ParameterSpec>& parameters, const Freezing& freezing,
                                   bool trains) {
    if (std::ranges::any_of(parameters, &ParameterSpec::is_adapter) || !freezing.globs.empty()) {
        try {
            return freeze(parameters, freezing.globs);
        } catch (const Error& error) {
            throw error.at("--freeze");
        }
    }
    std::set<std::string> all;
    if (!trains) {
        std::ranges::transform(parameters, std::inserter(all, all.end()), &ParameterSpec::name);
    }
    return all;
}

FrozenParameter how_to_hold(const ParameterSpec& spec, const PlanConfig& config, const Model& model) {
    FrozenParameter frozen{.dtype = spec.shape.rank() > 1 ? config.freezing.dtype : std::nullopt};
    if ((spec.is_linear || spec.by_token) && !config.sparsity.transposed.contains(model.scope + spec.name)) {
        frozen.row_length = spec.shape.columns();
        const auto stored = model.weights().find(spec.name);
        // GPT-2's are stored the other way round, so their blocks cannot be kept.
        const bool is_turned = spec.is_linear && language_model(model).config().weights_are_in_by_out;
        if (stored != model.weights().end() && is_block(stored->second.dtype.value_or(DType::F32)) && !is_turned) {
            frozen.in_file = stored->second.dtype;
        }
    }
    return frozen;
}

bool can_take(DType dtype, const FrozenParameter& frozen) {
    return !is_block(dtype) || (frozen.row_length > 0 && fitting_format(dtype, frozen.row_length));
}

} // namespace

std::vector<Index> add_tokens(const RunOptions& options, LanguageModel& model) {
    const std::vector<std::string> tokens = comma_separated(options.add_tokens);
    if (tokens.empty()) {
        return {};
    }
    if (std::ranges::count(tokens, "") > 0 || std::set(tokens.begin(), tokens.end()).size() < tokens.size() ||
        find_invalid_utf8(options.add_tokens)) {
        throw bad_input("--add-tokens: expected different tokens, like <ticket>,</ticket>, found '{}'",
                        excerpt(options.add_tokens));
    }
    Monitor quiet; // Reading the data gives the tokenizer's warnings.
    const Tokenizer before(TokenizerFile(model.files()).json.root(), quiet);
    model.files().added_tokens = tokens;
    std::vector<Index> ids = TokenizerFile(model.files()).added_ids;
    std::map<Index, std::vector<TokenId>> pieces;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        before.encode_part(tokens[i], false, pieces[ids[i]]);
    }
    std::ranges::sort(ids);
    model.grow_vocabulary(ids.back() + 1, std::move(pieces));
    return ids;
}

void settle_lora(RunOptions& options, LanguageModel& model, Monitor& monitor) {
    const std::vector<Index> tokens = add_tokens(options, model);
    Lora lora;
    if (const std::optional<Lora>& stored = model.config().lora) {
        options.adapter = model.files().adapter()->name();
        require_agreement(options, *stored, model.config());
        require_same_extras(options, *stored, tokens, model.config());
        lora = *stored;
        if (model.files().is_lone_config()) {
            monitor.warn(fmt::format("{}: the adapter's base has random weights, so --seed must be the one that it was "
                                     "trained with",
                                     options.adapter));
        }
    } else if (options.lora) {
        lora = new_lora(options, *options.lora, tokens, model.config());
    } else if (options.dora || !options.modules_to_save.empty()) {
        throw bad_input("--dora and --modules-to-save apply only with --lora");
    } else if (options.lora_alpha || options.lora_dropout || !options.lora_targets.empty()) {
        throw bad_input("--lora-alpha, --lora-dropout and --lora-targets apply only with --lora");
    } else {
        return;
    }
    lora.dropout = options.lora_dropout.value_or(lora.dropout);
    options.lora = lora.rank;
    options.lora_alpha = lora.alpha;
    options.lora_dropout = lora.dropout;
    model.set_lora(std::move(lora));
}

Frozen frozen_parameters(const PlanConfig& config, const Model& model, bool trains, const Model* teacher) {
    const std::vector<ParameterSpec> parameters = model.parameters();
    const std::set<std::string> names = frozen_among(parameters, config.freezing, trains);
    const std::optional<DType> dtype = config.freezing.dtype;
    if (dtype && names.empty() && teacher == nullptr) {
        throw bad_input("--frozen-dtype applies only with --lora, --adapter, --freeze or --teacher");
    }
    Frozen frozen;
    for (const ParameterSpec& spec : parameters) {
        if (spec.is_state || (spec.is_adapter && spec.is_buffer)) {
            frozen[spec.name] = {DType::F32};
        } else if (names.contains(spec.name)) {
            frozen[spec.name] = how_to_hold(spec, config, model);
        }
    }
    for (const ParameterSpec& spec : teacher != nullptr ? teacher->parameters() : std::vector<ParameterSpec>{}) {
        frozen[teacher->scope + spec.name] =
            spec.is_adapter ? FrozenParameter{DType::F32} : how_to_hold(spec, config, *teacher);
    }
    if (dtype && std::ranges::none_of(frozen, [&](const auto& entry) { return can_take(*dtype, entry.second); })) {
        throw bad_input(
            "--frozen-dtype {} fits nothing here: blocks are for a language model's frozen, dense matrices, "
            "whose rows are multiples of 32",
            name_of(*dtype));
    }
    return frozen;
}

} // namespace vernier
