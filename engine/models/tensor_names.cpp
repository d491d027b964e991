#include "engine/models/tensor_names.h"

#include "engine/core/strings.h"

#include <algorithm>

namespace vernier {
namespace {

/// Checkpoints differ in what they put before a name.
std::string graph_name(std::string name, const Architecture& architecture, const DecoderConfig& config) {
    const std::string base = fmt::format("{}.", config.base);
    const std::string nest = fmt::format("{}.", architecture.text_module);
    for (const std::string& prefix : {nest, base + nest}) {
        if (architecture.is_nested() && name.starts_with(prefix)) {
            name.erase(0, prefix.size());
        }
    }
    return name.starts_with(base) || name.starts_with(DecoderConfig::head) ? name : base + name;
}

/// How the names start of tensors that a checkpoint may hold, but that the language model never reads.
std::vector<std::string> unread_prefixes(const Architecture& architecture, const DecoderConfig& config) {
    std::vector<std::string> prefixes = config.unread_modules;
    prefixes.insert(prefixes.end(), architecture.other_modules.begin(), architecture.other_modules.end());
    std::ranges::transform(prefixes, prefixes.begin(),
                           [&](const std::string& module) { return fmt::format("{}.{}.", config.base, module); });
    return prefixes;
}

} // namespace

StoredTensors with_graph_names(const StoredTensors& stored, const Architecture& architecture,
                               const DecoderConfig& config) {
    const std::vector<std::string> unread = unread_prefixes(architecture, config);
    StoredTensors renamed;
    for (const auto& entry : stored) {
        const std::string name = graph_name(entry.first, architecture, config);
        if (std::ranges::any_of(architecture.buffers,
                                [&](std::string_view ending) { return name.ends_with(ending); }) ||
            std::ranges::any_of(unread, [&](const std::string& prefix) { return name.starts_with(prefix); })) {
            continue;
        }
        if (!renamed.emplace(name, entry.second).second) {
            throw bad_input("{}: tensor {} is stored under two names", entry.second.file->path().string(),
                            excerpt(entry.first));
        }
    }
    return renamed;
}

std::string transformers_name(const Architecture& architecture, std::string name) {
    return architecture.is_nested() && !name.starts_with(DecoderConfig::head)
               ? name.insert(name.find('.'), fmt::format(".{}", architecture.text_module))
               : name;
}

} // namespace vernier
