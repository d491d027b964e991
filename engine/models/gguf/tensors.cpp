#include "engine/models/gguf/tensors.h"

#include "engine/core/strings.h"
#include "engine/models/gguf/keys.h"
#include "engine/models/lora.h"
#include "engine/models/rearranged.h"
#include "engine/nn/decoder.h"
#include "engine/precision/policy.h"

#include <nlohmann/json.hpp>

namespace vernier {

std::string GgufTensors::name_of(const std::string& parameter) const {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 5> endings{
        {{".lora_A.weight", ".weight.lora_a"},
         {".lora_B.weight", ".weight.lora_b"},
         {".weight", ".weight"},
         {".bias", ".bias"},
         {"", ".weight"}}};
    const auto [ours, theirs] =
        *std::ranges::find_if(endings, [&](const auto& ending) { return parameter.ends_with(ending.first); });
    const Place place{parameter.substr(0, parameter.size() - ours.size())};
    const std::optional<Index> layer = place.layer();
    const std::string within = layer ? place.layer_path() : std::string(config_->base);
    const std::string module = place.module.substr(place.module.starts_with(within + ".") ? within.size() + 1 : 0);
    return fmt::format("{}{}{}", layer ? fmt::format("blk.{}.", *layer) : "", dialect_->modules.at(module), theirs);
}

bool GgufTensors::is_transposed(const ParameterSpec& spec) const {
    return spec.is_linear && config_->weights_are_in_by_out;
}

Shape GgufTensors::shape_of(const ParameterSpec& spec) const {
    return is_transposed(spec) ? Shape{spec.shape[1], spec.shape[0]} : spec.shape;
}

std::function<BlockSource(BlockSource)> GgufTensors::rearranging(const ParameterSpec& spec, bool to_gguf) const {
    const std::string name = name_of(spec.name);
    if (is_transposed(spec)) {
        return [shape = to_gguf ? spec.shape : shape_of(spec)](const BlockSource& matrix) {
            return transposed(matrix, shape);
        };
    }
    if (dialect_->norm_offset != 0 && name.ends_with("norm.weight")) {
        return [addend = to_gguf ? dialect_->norm_offset : -dialect_->norm_offset](BlockSource values) {
            return plus(std::move(values), addend);
        };
    }
    const bool is_rotated = matches_within("attn_[qk]", name) && !name.ends_with("lora_a");
    if (!dialect_->pairs_neighbours || !is_rotated) {
        return nullptr;
    }
    // A head's rows are two halves here, and pairs there.
    const Index head = config_->layers.front().head_dim;
    const Index run = to_gguf ? 2 : head / 2;
    return [=, width = spec.shape.elements() / spec.shape[0]](BlockSource rows) {
        return rows_of(std::move(rows), width,
                       [=](Index row) { return row / head * head + row % run * (head / run) + row % head / run; });
    };
}

BlockSource GgufTensors::stored(const ParameterSpec& spec, BlockSource elements) const {
    const auto rearrange = rearranging(spec, true);
    return rearrange ? rearrange(std::move(elements)) : std::move(elements);
}

StoredTensors GgufTensors::as_parameters(StoredTensors tensors) const {
    StoredTensors renamed;
    for (const ParameterSpec& spec : decoder_parameters(*config_)) {
        const bool has_name = !spec.is_adapter || spec.name.ends_with(".weight"); // Of adapters, GGUF has only LoRA's.
        if (auto entry = has_name ? tensors.extract(name_of(spec.name)) : StoredTensors::node_type()) {
            StoredTensor& tensor = renamed[spec.name] = std::move(entry.mapped());
            tensor.shape = is_transposed(spec) && tensor.shape == shape_of(spec) ? spec.shape : tensor.shape;
            tensor.restore = rearranging(spec, false);
        }
    }
    tensors.erase(rope_divisors);
    for (const std::string& module : config_->unread_modules) {
        tensors.erase(name_of(fmt::format("{}.{}", config_->base, module)));
    }
    renamed.merge(tensors);
    return renamed;
}

Lora read_gguf_adapter(const GgufFile& file, const GgufDialect& dialect, const DecoderConfig& config) {
    const JsonView metadata = file.metadata.root();
    for (const auto& [key, expected] : {std::pair<const char*, std::string_view>{"general.type", "adapter"},
                                        {"adapter.type", "lora"},
                                        {"general.architecture", dialect.name}}) {
        if (metadata[key].text_or("") != expected) {
            throw metadata[key].unexpected(expected);
        }
    }
    if (metadata["adapter.alora.invocation_tokens"]) {
        throw metadata["adapter.alora.invocation_tokens"].error("Vernier reads plain LoRA on linear layers");
    }
    Lora lora;
    for (const std::string& layer : choose_linear_layers(config, {})) {
        const auto down =
            file.tensors.find(GgufTensors(dialect, config).name_of(fmt::format("{}.{}.weight", layer, Lora::down)));
        if (down != file.tensors.end()) {
            lora.rank = down->second.shape.rows();
            lora.modules.insert(layer);
        }
    }
    const double alpha = metadata["adapter.lora.alpha"] ? metadata["adapter.lora.alpha"].number() : 0;
    lora.alpha = alpha != 0 ? alpha : static_cast<double>(lora.rank); // Without one, llama.cpp does not scale.
    return lora;
}

} // namespace vernier
