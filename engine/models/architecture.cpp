#include "engine/models/architecture.h"

namespace vernier {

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

} // namespace vernier
