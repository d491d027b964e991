#include "engine/models/peft.h"

#include "engine/core/strings.h"
#include "engine/models/lora.h"
#include "engine/models/tensor_names.h"
#include "engine/text/tokenizer/regex.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

namespace vernier {
namespace {

constexpr std::string_view peft_prefix = "base_model.model.";

/// Those that are read here, that the tensors make plain, or that do not change what a trained adapter computes.
constexpr auto understood = std::to_array<std::string_view>({"peft_type",
                                                             "task_type",
                                                             "r",
                                                             "lora_alpha",
                                                             "lora_dropout",
                                                             "use_rslora",
                                                             "use_dora",
                                                             "modules_to_save",
                                                             "ensure_weight_tying",
                                                             "trainable_token_indices",
                                                             "bias",
                                                             "init_lora_weights",
                                                             "target_modules",
                                                             "target_parameters",
                                                             "exclude_modules",
                                                             "layers_to_transform",
                                                             "layers_pattern",
                                                             "fan_in_fan_out",
                                                             "base_model_name_or_path",
                                                             "revision",
                                                             "auto_mapping",
                                                             "peft_version",
                                                             "inference_mode",
                                                             "megatron_core",
                                                             "qalora_group_size",
                                                             "runtime_config",
                                                             "eva_config"});

bool is_off(const Json& value) {
    return value.empty() || value == false;
}

/// Any other way to start an adapter also changes the weights beneath it.
bool leaves_base_alone(const JsonView& initialisation) {
    constexpr auto ways = std::to_array<std::string_view>({"gaussian", "eva", "orthogonal"});
    return !initialisation.is_text() || std::ranges::count(ways, initialisation.text()) > 0;
}

/// PEFT gains a variant with each release, so a setting is refused unless it is understood or off.
void refuse_lora_variants(const JsonView& root) {
    const auto refusal = [](const JsonView& value) {
        return value.error(
            fmt::format("{} is not supported: Vernier reads LoRA and DoRA on linear layers", value.dump()));
    };
    for (const auto& [key, usual] : {std::pair{"peft_type", "LORA"}, {"task_type", "CAUSAL_LM"}, {"bias", "none"}}) {
        if (root[key].text_or(usual) != usual) {
            throw refusal(root[key]);
        }
    }
    if (!leaves_base_alone(root["init_lora_weights"])) {
        throw refusal(root["init_lora_weights"]);
    }
    if (root["revision"].text_or("main") != "main" && !path_exists(root["base_model_name_or_path"].text_or(""))) {
        throw root["revision"].error(
            "Vernier downloads only a model's main branch; name a folder with that revision as "
            "base_model_name_or_path");
    }
    for (const auto& [key, value] : root.members()) {
        if (std::ranges::count(understood, key) == 0 && !is_off(value.raw())) {
            throw refusal(value);
        }
    }
}

// PEFT adapts the experts' two tensors as parameters of the module `experts`, and its names have only that module.
// Where both are adapted, the adapter of the first is that of the second's base_layer.
constexpr std::string_view experts_module = ".experts.";
constexpr std::string_view first_of_experts = "gate_up_proj";
constexpr std::string_view second_of_experts = "down_proj";

bool is_of_experts(const std::string& path) {
    return path.find(experts_module) != std::string::npos;
}

/// PEFT takes a target as the end of a module's path. The last components are listed if they choose the same layers.
std::set<std::string> target_modules(const Architecture& architecture, const DecoderConfig& config, const Lora& lora) {
    std::set<std::string> kinds;
    std::set<std::string> paths;
    for (const std::string& module : lora.modules) {
        if (!is_of_experts(module)) {
            kinds.insert(last_component(module));
            paths.insert(transformers_name(architecture, module));
        }
    }
    return !architecture.is_nested() && config.experts.count == 0 &&
                   choose_linear_layers(config, {kinds.begin(), kinds.end()}) == lora.modules
               ? kinds
               : paths;
}

/// `modules` is a pattern for a whole path, or a list of paths' ends.
bool is_among(const JsonView& modules, const std::string& path) {
    if (modules.is_text()) {
        return Regex(fmt::format("^(?:{})$", modules.text()), modules.error("the pattern").what()).matches_whole(path);
    }
    return modules && std::ranges::any_of(modules.items(), [&](const JsonView& end) {
               return ("." + path).ends_with("." + end.text());
           });
}

bool is_in_chosen_layer(const JsonView& layers, const std::string& path) {
    const std::vector<Index> chosen = layers.is_array() ? layers.integers() : std::vector{layers.integer()};
    return chosen.empty() || std::ranges::any_of(chosen, [&](Index layer) {
               return path.find(fmt::format(".{}.", layer)) != std::string::npos;
           });
}

} // namespace

bool is_peft_target(const JsonView& root, const std::string& path) {
    if (is_of_experts(path)) {
        return is_among(root["target_parameters"], path);
    }
    const JsonView targets = root["target_modules"];
    if (is_among(root["exclude_modules"], path)) {
        return false;
    }
    if (!targets || (targets.is_text() && targets.text() == "all-linear")) {
        return true;
    }
    return is_among(targets, path) &&
           (targets.is_text() || !root["layers_to_transform"] || is_in_chosen_layer(root["layers_to_transform"], path));
}

bool is_peft_saved(const JsonView& root, const std::string& path) {
    const JsonView modules = root["modules_to_save"];
    return modules && std::ranges::any_of(modules.items(), [&](const JsonView& end) {
               return (path + ".").find(end.text() + ".") != std::string::npos;
           });
}

std::vector<Index> peft_trainable_tokens(const JsonView& root) {
    constexpr Index most = 1 << 20;
    const JsonView given = root["trainable_token_indices"];
    if (!given.is_filled()) {
        return {};
    }
    const JsonView first = given.is_object() ? given.members().front().second : given;
    for (const Json& list : given.is_object() ? given.raw() : Json::array()) {
        if (list != first.raw()) {
            throw given.unexpected("the same tokens for the embedding and the head");
        }
    }
    std::vector<Index> tokens;
    std::ranges::transform(first.items(), std::back_inserter(tokens),
                           [](const JsonView& id) { return id.integer(0, most); });
    return std::set(tokens.begin(), tokens.end()).size() == tokens.size() ? tokens
                                                                          : throw first.unexpected("each token once");
}

Lora read_peft_config(const JsonView& root) {
    constexpr Index usual = 8; // PEFT's rank and alpha.
    refuse_lora_variants(root);
    Lora lora{.rank = root["r"] ? root["r"].integer(1, 1 << 20) : usual,
              .alpha = root["lora_alpha"] ? root["lora_alpha"].number() : usual,
              .dropout = root["lora_dropout"] ? root["lora_dropout"].number() : 0,
              .rank_stabilized = root["use_rslora"].boolean_or(false),
              .has_magnitudes = root["use_dora"].boolean_or(false)};
    if (lora.dropout < 0 || lora.dropout >= 1) {
        throw root["lora_dropout"].unexpected("a rate of at least 0 and below 1");
    }
    return lora;
}

std::string peft_config_text(const Architecture& architecture, const DecoderConfig& config, const std::string& base) {
    const Lora lora = config.lora.value_or(Lora{});
    const auto whole_alpha = static_cast<Index>(lora.alpha); // Some readers take no other kind.
    Json file{{"peft_type", "LORA"},
              {"task_type", "CAUSAL_LM"},
              {"base_model_name_or_path", base},
              {"r", lora.rank},
              {"lora_alpha", static_cast<double>(whole_alpha) == lora.alpha ? Json(whole_alpha) : Json(lora.alpha)},
              {"lora_dropout", lora.dropout},
              {"use_rslora", lora.rank_stabilized},
              {"target_modules", target_modules(architecture, config, lora)},
              {"fan_in_fan_out", config.weights_are_in_by_out},
              {"bias", "none"},
              {"inference_mode", true}};
    if (lora.has_magnitudes) {
        file["use_dora"] = true;
    }
    for (const std::string& module : lora.modules) {
        if (is_of_experts(module)) {
            file["target_parameters"].push_back(transformers_name(architecture, module));
        }
    }
    for (const std::string& module : lora.saved_modules) {
        file["modules_to_save"].push_back(transformers_name(architecture, module));
    }
    for (const std::string& module : lora.token_modules) {
        file["trainable_token_indices"][transformers_name(architecture, module)] = lora.tokens;
    }
    return to_text(file, 2) + "\n";
}

std::string peft_tensor_name(const Architecture& architecture, const DecoderConfig& config,
                             const std::string& parameter) {
    std::string name = parameter;
    if (is_of_experts(name) && config.lora) {
        const std::size_t at = name.find(experts_module) + experts_module.size();
        const bool is_inner = name.substr(at).starts_with(first_of_experts) &&
                              config.lora->modules.contains(name.substr(0, at).append(second_of_experts));
        name.replace(at, name.find('.', at) + 1 - at, is_inner ? "base_layer." : "");
    }
    return std::string(peft_prefix) + transformers_name(architecture, name);
}

StoredTensors without_peft_names(const StoredTensors& adapter, const JsonView& root) {
    StoredTensors renamed;
    for (const auto& [name, tensor] : adapter) {
        if (!name.starts_with(peft_prefix)) {
            throw bad_input("{}: tensor {} lacks the prefix of PEFT's names, so PEFT would pass over it",
                            tensor.file->path().string(), excerpt(name));
        }
        std::string ours = name.substr(peft_prefix.size());
        if (const std::size_t end = ours.find(".lora_"); is_of_experts(ours) && end != std::string::npos) {
            const std::string experts = ours.substr(0, ours.find(experts_module) + experts_module.size());
            const std::string between = ours.substr(experts.size(), end + 1 - experts.size());
            const bool is_second = between.empty() && is_peft_target(root, experts + std::string(second_of_experts));
            if (between.empty() || between == "base_layer.") {
                ours =
                    fmt::format("{}{}{}", experts, is_second ? second_of_experts : first_of_experts, ours.substr(end));
            }
        }
        renamed.emplace(ours, tensor);
    }
    return renamed;
}

} // namespace vernier
