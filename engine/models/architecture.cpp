#include "engine/models/architecture.h"

#include "engine/core/strings.h"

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

const Architecture& find_architecture(const JsonView& config) {
    refuse_variants(config);
    std::string known;
    for (const Architecture* each : registered) {
        const Architecture& architecture = *each;
        if (architecture.name == config["model_type"].text()) {
            refuse_variants(architecture.text_config(config));
            return architecture;
        }
        known += fmt::format("{}{}", known.empty() ? "" : ", ", architecture.name);
    }
    throw config["model_type"].error(
        fmt::format("the architecture {} is not supported; Vernier has {}", config["model_type"].dump(), known));
}

const Architecture& find_gguf_architecture(const JsonView& name) {
    std::string known;
    for (const Architecture* each : registered) {
        if (!each->is_nested() && each->gguf.name == name.text()) {
            return *each;
        }
        known += each->is_nested() ? "" : fmt::format("{}{}", known.empty() ? "" : ", ", each->gguf.name);
    }
    throw name.error(fmt::format("the architecture {} is not supported; Vernier has {}", excerpt(name.dump()), known));
}

} // namespace vernier
