#include "engine/planner/adaptation.h"

#include "engine/core/quantization.h"
#include "engine/core/strings.h"
#include "engine/models/lora.h"

namespace vernier {
namespace {

std::set<std::string> targets_of(const RunOptions& options, const DecoderConfig& config) {
    try {
        return choose_linear_layers(config, comma_separated(options.lora_targets));
    } catch (const Error& error) {
        throw error.at("--lora-targets");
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
    if ((spec.is_linear || spec.by_token) && !config.sparsity.transposed.contains(spec.name)) {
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

void settle_lora(RunOptions& options, LanguageModel& model, Monitor& monitor) {
    Lora lora;
    if (const std::optional<Lora>& stored = model.config().lora) {
        options.adapter = model.files().adapter()->name();
        require_agreement(options, *stored, model.config());
        lora = *stored;
        if (model.files().is_lone_config()) {
            monitor.warn(fmt::format("{}: the adapter's base has random weights, so --seed must be the one that it was "
                                     "trained with",
                                     options.adapter));
        }
    } else if (options.lora) {
        lora = {.rank = *options.lora,
                .alpha = options.lora_alpha.value_or(2 * *options.lora),
                .modules = targets_of(options, model.config())};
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

Frozen frozen_parameters(const PlanConfig& config, const Model& model, bool trains) {
    const std::vector<ParameterSpec> parameters = model.parameters();
    const std::set<std::string> names = frozen_among(parameters, config.freezing, trains);
    const std::optional<DType> dtype = config.freezing.dtype;
    if (dtype && names.empty()) {
        throw bad_input("--frozen-dtype applies only with --lora, --adapter or --freeze");
    }
    Frozen frozen;
    for (const ParameterSpec& spec : parameters) {
        if (spec.is_state) {
            frozen[spec.name] = {DType::F32};
        } else if (names.contains(spec.name)) {
            frozen[spec.name] = how_to_hold(spec, config, model);
        }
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
