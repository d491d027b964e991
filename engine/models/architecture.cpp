#include "engine/models/architecture.h"

#include "engine/core/strings.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace vernier {

template <class T>
T ConfigReader::keep(std::string_view key, T value) {
    record_->push_back({prefix_ + std::string(key), value, !object_[key]});
    return value;
}

ConfigReader ConfigReader::within(JsonView object, std::string prefix) const {
    ConfigReader reader(std::move(object), *record_);
    reader.prefix_ = std::move(prefix);
    return reader;
}

Index ConfigReader::size(std::string_view key, Index fallback, Index least, Index most) {
    return keep(key, object_[key] ? object_[key].integer(least, most) : fallback);
}

bool ConfigReader::flag(std::string_view key, bool fallback) {
    return keep(key, object_[key].boolean_or(fallback));
}

std::string ConfigReader::text(std::string_view key, const std::string& fallback) {
    return keep(key, object_[key].text_or(fallback));
}

double ConfigReader::positive(std::string_view key, std::optional<double> fallback) {
    const double value = object_[key] || !fallback ? object_[key].number() : *fallback;
    if (value <= 0) {
        throw object_[key].unexpected("a number above 0");
    }
    return keep(key, value);
}

double ConfigReader::fraction(std::string_view key, double fallback) {
    const double value = object_[key] ? object_[key].number() : fallback;
    if (value < 0 || value >= 1) {
        throw object_[key].unexpected("a number from 0 to below 1");
    }
    return keep(key, value);
}

#define ARCHITECTURE(name) extern const Architecture name;
namespace architectures {
#include "engine/models/architectures/registry.def"
} // namespace architectures
#undef ARCHITECTURE

namespace {

#define ARCHITECTURE(name) &architectures::name,
constexpr std::array registered{
#include "engine/models/architectures/registry.def"
};
#undef ARCHITECTURE

void refuse_variants(const JsonView& config) {
    if (config["quantization_config"]) {
        throw config["quantization_config"].error("quantised models are not supported");
    }
    if (!config["is_causal"].boolean_or(true)) {
        throw config["is_causal"].error("only causal attention is supported");
    }
}

/// Of two with one name, the one for this `text_config`. Null if there is none.
const Architecture* registered_for(const JsonView& config) {
    const Architecture* found = nullptr;
    for (const Architecture* each : registered) {
        if (each->name == config["model_type"].text() &&
            (found == nullptr || each->text_type == config["text_config"]["model_type"].text_or(""))) {
            found = each;
        }
    }
    return found;
}

/// Families keep the start of their names, so the nearest is the shortest of those that share most of it.
std::string refusal_of(const JsonView& name, const std::set<std::string_view>& known) {
    const auto shared = [&](std::string_view other) {
        return std::ranges::mismatch(other, name.text()).in1 - other.begin();
    };
    const std::string_view nearest = std::ranges::max(
        known, {}, [&](std::string_view other) { return std::pair(shared(other), -std::ssize(other)); });
    return fmt::format("the architecture {} is not supported{}; Vernier has {}", excerpt(name.dump()),
                       shared(nearest) >= 3 ? fmt::format(", and the nearest by name is {}", nearest) : "",
                       fmt::join(known, ", "));
}

} // namespace

JsonView Architecture::text_config(const JsonView& config) const {
    if (!is_nested()) {
        return config;
    }
    if (const JsonView type = config["text_config"]["model_type"]; type && type.text() != text_type) {
        throw type.unexpected(text_type);
    }
    return config["text_config"];
}

Architecture nested(Architecture text, std::string_view name, const std::vector<std::string_view>& others) {
    text.text_type = std::exchange(text.name, name);
    text.text_module = "language_model";
    text.other_modules.insert(text.other_modules.end(), others.begin(), others.end());
    return text;
}

bool is_unknown_architecture(const JsonView& config) {
    return config["model_type"].is_text() && registered_for(config) == nullptr;
}

const Architecture& find_architecture(const JsonView& config) {
    refuse_variants(config);
    if (const Architecture* found = registered_for(config)) {
        refuse_variants(found->text_config(config));
        return *found;
    }
    std::set<std::string_view> known;
    std::ranges::transform(registered, std::inserter(known, known.end()), &Architecture::name);
    throw config["model_type"].error(refusal_of(config["model_type"], known));
}

const Architecture& find_gguf_architecture(const JsonView& name) {
    std::set<std::string_view> known;
    for (const Architecture* each : registered) {
        if (!each->is_nested() && !each->gguf.name.empty() && *known.insert(each->gguf.name).first == name.text()) {
            return *each;
        }
    }
    throw name.error(refusal_of(name, known));
}

} // namespace vernier
