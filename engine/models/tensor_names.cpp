#include "engine/models/tensor_names.h"

#include "engine/core/strings.h"
#include "engine/models/rearranged.h"
#include "engine/nn/decoder.h"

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
    if (const auto& [theirs, ours] = architecture.renamed; !theirs.empty() && name.find(theirs) != std::string::npos) {
        name.replace(name.find(theirs), theirs.size(), ours);
    }
    if (name.ends_with(".experts.gate_up_proj") || name.ends_with(".experts.down_proj")) {
        name += ".weight";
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

bool is_unread(const std::string& name, const std::vector<std::string>& prefixes) {
    return std::ranges::any_of(prefixes, [&](const std::string& prefix) { return name.starts_with(prefix); });
}

/// Does nothing unless the checkpoint has the first by itself.
void join_experts(StoredTensors& stored, const ParameterSpec& spec, const Architecture& architecture) {
    const std::span all(architecture.expert_matrices);
    const std::span<const std::string_view> matrices =
        spec.name.ends_with("down_proj.weight") ? all.last(1) : all.first(2);
    const std::string experts = spec.module().substr(0, spec.module().rfind('.'));
    const Shape shape{spec.shape[1] / std::ssize(matrices), spec.shape[2]};
    std::vector<StoredTensor> parts;
    for (Index i = 0; i < spec.shape[0] * std::ssize(matrices); ++i) {
        const std::string name =
            fmt::format("{}.{}.{}.weight", experts, i / std::ssize(matrices), matrices[i % std::ssize(matrices)]);
        auto entry = stored.extract(name);
        if (!entry && parts.empty()) {
            return;
        }
        if (!entry || entry.mapped().shape != shape) {
            throw bad_input("{}: tensor {} is missing, or its shape is not {}",
                            (entry ? entry.mapped() : parts.back()).file->path().string(), name, to_string(shape));
        }
        parts.push_back(std::move(entry.mapped()));
    }
    stored.emplace(spec.name, joined(std::move(parts), shape.elements(), spec.shape));
}

} // namespace

Nest::Nest(const StoredTensors& stored, const Architecture& architecture, const DecoderConfig& config) {
    const std::vector<std::string> unread = unread_prefixes(architecture, config);
    for (const auto& [name, tensor] : stored) {
        const std::string ours = graph_name(name, architecture, config);
        if (is_unread(ours, unread)) {
            others.emplace(name, tensor);
        } else if (ours.starts_with(config.base)) {
            base_name = name.substr(0, std::min(name.find(".layers."), name.rfind('.', name.rfind('.') - 1)));
        }
    }
}

std::string Nest::name_of(const ParameterSpec& spec) const {
    std::string name = spec.is_experts() ? spec.module() : spec.name;
    if (others.empty()) {
        return name;
    }
    // In the older layout, the head is within the language model too.
    if (name.starts_with(DecoderConfig::head)) {
        return base_name.ends_with(".model") ? base_name.substr(0, base_name.rfind('.') + 1) + name : name;
    }
    return name.replace(0, name.find('.'), base_name);
}

StoredTensors with_graph_names(const StoredTensors& stored, const Architecture& architecture,
                               const DecoderConfig& config) {
    const std::vector<std::string> unread = unread_prefixes(architecture, config);
    StoredTensors renamed;
    for (const auto& entry : stored) {
        const std::string name = graph_name(entry.first, architecture, config);
        if (std::ranges::any_of(architecture.buffers,
                                [&](std::string_view ending) { return name.ends_with(ending); }) ||
            is_unread(name, unread)) {
            continue;
        }
        if (!renamed.emplace(name, entry.second).second) {
            throw bad_input("{}: tensor {} is stored under two names", entry.second.file->path().string(),
                            excerpt(entry.first));
        }
    }
    for (const ParameterSpec& spec :
         config.experts.count > 0 ? decoder_parameters(config) : std::vector<ParameterSpec>{}) {
        if (spec.is_experts()) {
            join_experts(renamed, spec, architecture);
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
