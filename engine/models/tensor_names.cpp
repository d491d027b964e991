#include "engine/models/tensor_names.h"

#include "engine/core/strings.h"

#include <algorithm>

namespace vernier {
namespace {

/// Checkpoints differ in what they put before a name.
std::string graph_name(std::string name, const Family& family, const ModuleNames& names) {
    const std::string base = fmt::format("{}.", names.base);
    const std::string nest = fmt::format("{}.", family.text_module);
    for (const std::string& prefix : {nest, base + nest}) {
        if (family.is_nested() && name.starts_with(prefix)) {
            name.erase(0, prefix.size());
        }
    }
    return name.starts_with(base) || name.starts_with(names.head) ? name : base + name;
}

/// How the names start of tensors that a checkpoint may hold, but that the language model never reads.
std::vector<std::string> unread_prefixes(const Family& family, const DecoderConfig& config) {
    const ModuleNames& names = config.names;
    std::vector<std::string> prefixes(family.other_modules.size());
    std::ranges::transform(family.other_modules, prefixes.begin(),
                           [&](std::string_view module) { return fmt::format("{}.{}.", names.base, module); });
    for (std::size_t i = 0; i < config.layers.size(); ++i) {
        if (config.layers[i].kv_source) {
            for (const std::string_view module : {names.k, names.v, names.k_norm}) {
                prefixes.push_back(
                    fmt::format("{}.{}.{}.{}.{}.", names.base, names.layers, i, names.attention, module));
            }
        }
    }
    return prefixes;
}

} // namespace

StoredTensors with_graph_names(const StoredTensors& stored, const Family& family, const DecoderConfig& config) {
    const std::vector<std::string> unread = unread_prefixes(family, config);
    StoredTensors renamed;
    for (const auto& entry : stored) {
        const std::string name = graph_name(entry.first, family, config.names);
        if (std::ranges::any_of(family.buffers, [&](std::string_view ending) { return name.ends_with(ending); }) ||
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

std::string transformers_name(const Family& family, std::string name) {
    return family.is_nested() ? name.insert(name.find('.'), fmt::format(".{}", family.text_module)) : name;
}

} // namespace vernier
