#include "engine/formats/policy_file.h"

#include "engine/core/strings.h"
#include "engine/formats/format_version.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace vernier {
namespace {

constexpr Index policy_version = 1;

struct Preset {
    std::string_view name;
    std::string_view json;
};

constexpr auto presets = std::to_array<Preset>({
#include "policies.inc" // The build makes it from resources/policies/.
});

using Keys = std::vector<std::string_view>;

/// The position of the value among `words`.
std::size_t read_word(const JsonView& value, const Keys& words) {
    const auto found = std::ranges::find(words, value.is_text() ? lowercase(trimmed(value.text())) : "");
    if (found == words.end()) {
        throw value.unexpected(fmt::format("one of {}", fmt::join(words, ", ")));
    }
    return found - words.begin();
}

DType read_type(const JsonView& value, Aspect aspect) {
    const std::vector<DType> types = types_for(aspect);
    Keys names(types.size());
    std::ranges::transform(types, names.begin(), [&](DType dtype) { return name_of(dtype, aspect); });
    return types[read_word(value, names)];
}

/// The object may have `other_keys` too.
Choices read_choices(const JsonView& object, Keys other_keys) {
    for (const Aspect aspect : all_aspects) {
        other_keys.push_back(name_of(aspect));
    }
    require_known_keys(object, other_keys);
    Choices choices;
    for (const Aspect aspect : all_aspects) {
        if (const JsonView value = object[name_of(aspect)]) {
            choices[aspect] = read_type(value, aspect);
        }
    }
    return choices;
}

Rule read_rule(const JsonView& object) {
    Rule rule{.choices = read_choices(object, {"module", "layers", "op"})};
    if (rule.choices.empty()) {
        throw object.error(R"(the rule chooses no type; give it one, like "activations": "fp32")");
    }
    if (const JsonView module = object["module"]) {
        rule.module = trimmed(module.text());
        if (rule.module.empty() || rule.module.size() > Rule::longest_glob) {
            throw module.unexpected(fmt::format("a glob of 1 to {} characters", Rule::longest_glob));
        }
    }
    if (const JsonView layers = object["layers"]) {
        rule.layers = parse_layer_range(layers.is_text() ? layers.text() : layers.dump());
        if (!rule.layers) {
            throw layers.unexpected(R"(a layer or a range of them, like 3, "0-5" or "6-")");
        }
    }
    if (object["op"]) {
        rule.op = op_kinds()[read_word(object["op"], op_kinds())];
    }
    return rule;
}

std::optional<ops::LossScaling> read_loss_scaling(const JsonView& value) {
    if (value && !value.is_object() && !value.raw().is_boolean()) {
        throw value.unexpected(R"(true, false, or an object like {"initial": 1024})");
    }
    if (!value.is_object()) {
        return value.boolean_or(false) ? std::optional(ops::LossScaling{}) : std::nullopt;
    }
    require_known_keys(value, {"initial", "growth", "backoff", "interval", "floor", "ceiling", "max_skips"});
    ops::LossScaling rules;
    const auto read = [&](std::string_view key, double& number, double least, double most) {
        number = value[key] ? value[key].number() : number;
        if (number < least || number > most) {
            throw value[key].error(fmt::format("expected {} to {}, found {}", least, most, number));
        }
    };
    read("floor", rules.floor, ops::LossScaling::least, ops::LossScaling::most);
    rules.ceiling = std::max(rules.ceiling, rules.floor);
    read("ceiling", rules.ceiling, rules.floor, ops::LossScaling::most);
    rules.initial = std::clamp(rules.initial, rules.floor, rules.ceiling);
    read("initial", rules.initial, rules.floor, rules.ceiling);
    read("growth", rules.growth, 1, 1024);
    read("backoff", rules.backoff, 1e-3, 0.99);
    rules.interval = value["interval"] ? value["interval"].integer(1, 1'000'000'000) : rules.interval;
    rules.max_skips = value["max_skips"] ? value["max_skips"].integer(1) : rules.max_skips;
    return rules;
}

void check_version(const JsonView& root) {
    if (root["format"] && root["format"].text() != policy_format) {
        throw root["format"].unexpected(policy_format);
    }
    if (!root["version"]) {
        throw root.error(fmt::format(R"(this is no policy, or it lacks "version": {})", policy_version));
    }
    refuse_newer_version(root["version"], policy_version, "policy");
}

using Lines = std::vector<std::string>;

std::string member(std::string_view key, const Json& value) {
    return fmt::format("{}: {}", to_text(key), to_text(value));
}

/// `brackets` are the two that enclose the lines.
std::string block(std::string_view key, std::string_view brackets, const Lines& lines) {
    const std::string body = lines.empty() ? "" : fmt::format("\n    {}\n  ", fmt::join(lines, ",\n    "));
    return fmt::format("\"{}\": {}{}{}", key, brackets[0], body, brackets[1]);
}

Lines lines_of(const Choices& choices, Lines lines = {}) {
    for (const auto& [aspect, dtype] : choices) {
        lines.push_back(member(name_of(aspect), name_of(dtype, aspect)));
    }
    return lines;
}

std::string line_of(const Rule& rule) {
    Lines conditions;
    if (!rule.module.empty()) {
        conditions.push_back(member("module", rule.module));
    }
    if (rule.layers) {
        conditions.push_back(member("layers", to_string(*rule.layers)));
    }
    if (!rule.op.empty()) {
        conditions.push_back(member("op", rule.op));
    }
    return fmt::format("{{{}}}", fmt::join(lines_of(rule.choices, conditions), ", "));
}

std::string text_of(const std::optional<ops::LossScaling>& rules) {
    if (!rules || *rules == ops::LossScaling{}) {
        return member("loss_scaling", rules.has_value());
    }
    return block("loss_scaling", "{}",
                 {member("initial", rules->initial), member("growth", rules->growth), member("backoff", rules->backoff),
                  member("interval", rules->interval), member("floor", rules->floor), member("ceiling", rules->ceiling),
                  member("max_skips", rules->max_skips)});
}

/// A line for each member, and for each item of an array.
std::string text_of_notes(const Json& notes) {
    if (!notes.is_object()) {
        return member("notes", notes);
    }
    Lines lines;
    for (const auto& [key, value] : notes.items()) {
        Lines items;
        for (std::size_t i = 0; value.is_array() && i < value.size(); ++i) {
            items.push_back(to_text(value[i]));
        }
        lines.push_back(items.empty()
                            ? member(key, value)
                            : fmt::format("{}: [\n      {}\n    ]", to_text(key), fmt::join(items, ",\n      ")));
    }
    return block("notes", "{}", lines);
}

} // namespace

bool is_automatic(const Named<Policy>& source) {
    return !source.value && lowercase(source.name) == automatic_policy;
}

bool is_default(const Named<Policy>& source) {
    return !source.value && source.name.empty();
}

std::vector<std::string_view> preset_names() {
    std::vector<std::string_view> names(presets.size());
    std::ranges::transform(presets, names.begin(), &Preset::name);
    return names;
}

std::optional<std::string_view> preset_name_of(const Policy& policy) {
    for (const Preset& preset : presets) {
        if (load_policy(std::string(preset.name)) == policy) {
            return preset.name;
        }
    }
    return std::nullopt;
}

Policy parse_policy(const std::string& json, const std::string& place) {
    const JsonDocument document(json, place);
    require_unique_keys(json, place);
    return read_policy(document.root());
}

Policy load_policy(const Named<Policy>& source) {
    if (source.value) {
        return *source.value;
    }
    if (const auto* preset = std::ranges::find(
            presets, is_default(source) ? default_preset(false) : lowercase(source.name), &Preset::name);
        preset != presets.end()) {
        return parse_policy(std::string(preset->json), source.name);
    }
    if (!path_exists(source.name)) {
        throw bad_input("--policy: '{}' is neither a file nor a preset; the presets are {}", excerpt(source.name),
                        fmt::join(preset_names(), ", "));
    }
    return parse_policy(read_text(source.name, limits::policy_file), source.name);
}

Policy read_policy(const JsonView& root) {
    check_version(root);
    require_known_keys(root, {"format", "version", "defaults", "rules", "pins", "masters", "twins", "rounding",
                              "loss_scaling", "block_products", "notes"});
    Policy policy;
    if (root["defaults"]) {
        policy.defaults = read_choices(root["defaults"], {});
    }
    for (const JsonView& rule : root["rules"] ? root["rules"].items() : std::vector<JsonView>{}) {
        if (std::ssize(policy.rules) == limits::policy_rules) {
            throw rule.error(fmt::format("a policy has at most {} rules", limits::policy_rules));
        }
        policy.rules.push_back(read_rule(rule));
    }
    if (root["pins"]) {
        for (const auto& [name, value] : root["pins"].members()) {
            policy.pins[std::string(name)] = read_type(value, Aspect::Parameters);
        }
    }
    policy.masters = !root["masters"] || read_word(root["masters"], {"fp32", "none"}) == 0;
    if (root["twins"] && !policy.masters) {
        throw root["twins"].error(R"(there are no low-precision copies where "masters" is "none")");
    }
    policy.keeps_low_precision_copies = !root["twins"] || read_word(root["twins"], {"kept", "cast"}) == 0;
    policy.stochastic = root["rounding"] && read_word(root["rounding"], {"nearest", "stochastic"}) == 1;
    policy.loss_scaling = read_loss_scaling(root["loss_scaling"]);
    policy.exact_block_products =
        root["block_products"] && read_word(root["block_products"], {"integer", "exact"}) == 1;
    policy.notes = root["notes"] ? root["notes"].dump() : "";
    return policy;
}

std::string policy_text(const Policy& policy) {
    Lines rules(policy.rules.size());
    std::ranges::transform(policy.rules, rules.begin(), line_of);
    Lines pins;
    for (const auto& [name, dtype] : policy.pins) {
        pins.push_back(member(name, name_of(dtype)));
    }
    Lines parts{member("format", policy_format),
                member("version", policy_version),
                block("defaults", "{}", lines_of(policy.defaults)),
                block("rules", "[]", rules),
                block("pins", "{}", pins),
                member("masters", policy.masters ? "fp32" : "none")};
    if (policy.masters) {
        parts.push_back(member("twins", policy.keeps_low_precision_copies ? "kept" : "cast"));
    }
    parts.push_back(member("rounding", policy.stochastic ? "stochastic" : "nearest"));
    parts.push_back(text_of(policy.loss_scaling));
    if (policy.exact_block_products) {
        parts.push_back(member("block_products", "exact"));
    }
    if (!policy.notes.empty()) {
        parts.push_back(text_of_notes(Json::parse(policy.notes)));
    }
    return fmt::format("{{\n  {}\n}}\n", fmt::join(parts, ",\n  "));
}

Named<Policy> policy_source(const Policy& policy) {
    const std::optional<std::string_view> preset = preset_name_of(policy);
    return preset ? Named<Policy>(std::string(*preset)) : policy;
}

void require_policy_or_nothing(const fs::path& path) {
    if (has_format(path, policy_format)) {
        check_version(JsonDocument::load(path).root());
    }
    try {
        if (path_exists(path)) {
            read_policy(JsonDocument(read_text(path, limits::policy_file), path.string()).root());
        }
    } catch (const Error& /*not_a_policy*/) {
        throw bad_input("{}: this exists and is no policy; choose another name", path.string());
    }
}

void save_policy(const fs::path& path, const Policy& policy) {
    require_policy_or_nothing(path);
    write_file(path, policy_text(policy));
}

} // namespace vernier
