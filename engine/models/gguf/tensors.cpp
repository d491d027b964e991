#include "engine/models/gguf/tensors.h"

#include "engine/core/strings.h"
#include "engine/models/gguf/keys.h"
#include "engine/models/lora.h"
#include "engine/models/rearranged.h"
#include "engine/nn/decoder.h"
#include "engine/precision/policy.h"

#include <nlohmann/json.hpp>

namespace vernier {

GgufTensors::GgufTensors(const GgufDialect& dialect, const DecoderConfig& config)
    : dialect_(&dialect), config_(&config) {
    if (dialect.name.empty()) {
        throw bad_input(
            "llama.cpp does not have this architecture, so there is no GGUF for it; export it with --format hf");
    }
}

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
    const auto whole = dialect_->whole_names.find(module);
    return (layer ? fmt::format("blk.{}.", *layer) : "") +
           (whole != dialect_->whole_names.end() ? std::string(whole->second)
                                                 : fmt::format("{}{}", dialect_->modules.at(module), theirs));
}

bool GgufTensors::is_transposed(const ParameterSpec& spec) const {
    return spec.is_linear && config_->weights_are_in_by_out;
}

Shape GgufTensors::shape_of(const ParameterSpec& spec) const {
    if (spec.shape.rank() == 3 && !spec.is_experts()) {
        return {spec.shape[0], spec.shape[2]};
    }
    return is_transposed(spec) ? Shape{spec.shape[1], spec.shape[0]} : spec.shape;
}

bool GgufTensors::moves_columns(const ParameterSpec& spec) const {
    return name_of(spec.name).ends_with("ssm_out.weight") && rearranging(spec, true);
}

Rearranging GgufTensors::rearranging(const ParameterSpec& spec, bool to_gguf) const {
    const std::string name = name_of(spec.name);
    if (is_transposed(spec)) {
        return [shape = to_gguf ? spec.shape : shape_of(spec)](const BlockSource& matrix) {
            return transposed(matrix, shape);
        };
    }
    // A norm's weight that starts at 0 has 1 added to it, which there is stored.
    if (spec.mean == 0 && name.ends_with("norm.weight")) {
        return [addend = to_gguf ? 1 : -1](BlockSource values) {
            return mapped(std::move(values), [=](double x) { return x + addend; });
        };
    }
    if (dialect_->rearranging != nullptr) {
        return dialect_->rearranging(*config_, spec, name, to_gguf);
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

std::vector<GgufTensors::Part> GgufTensors::parts_of(const ParameterSpec& spec) const {
    constexpr std::string_view both = "gate_up_exps.weight";
    const std::string name = name_of(spec.name);
    if (!name.ends_with(both)) {
        const Rearranging rearrange = rearranging(spec, true);
        return {{name, shape_of(spec), rearrange ? rearrange : std::identity()}};
    }
    const Shape shape{spec.shape[0], spec.shape[1] / 2, spec.shape[2]};
    const auto half = [&](const char* ending, Index which) -> Part {
        return {name.substr(0, name.size() - both.size()) + ending, shape, [=](BlockSource all) {
                    return rows_of(std::move(all), shape[1] * shape[2],
                                   [=](Index expert) { return 2 * expert + which; });
                }};
    };
    return {half("gate_exps.weight", 0), half("up_exps.weight", 1)};
}

std::optional<StoredTensor> GgufTensors::take(StoredTensors& tensors, const ParameterSpec& spec) const {
    if (auto entry = tensors.extract(name_of(spec.name))) {
        StoredTensor tensor = std::move(entry.mapped());
        const bool is_one_row = spec.shape.rows() == 1 && tensor.shape.elements() == spec.shape.elements();
        tensor.shape = tensor.shape == shape_of(spec) || is_one_row ? spec.shape : tensor.shape;
        tensor.restore = rearranging(spec, false);
        if (tensor.restore && moves_columns(spec) && is_block(tensor.dtype.value_or(DType::F32))) {
            // Its blocks cannot be kept, and making them again with as few bits would double their error.
            tensor.parts = {tensor};
            tensor.restore = [in_file = tensor](const BlockSource& /*stored*/) { return in_file.elements(); };
            tensor.dtype = DType::Q8_0;
        }
        return tensor;
    }
    std::vector<StoredTensor> halves;
    for (const Part& part : parts_of(spec)) {
        const auto found = tensors.find(part.name);
        if (found == tensors.end() || found->second.shape != part.shape) {
            return std::nullopt;
        }
        halves.push_back(tensors.extract(found).mapped());
    }
    return joined(std::move(halves), spec.shape[1] / 2 * spec.shape[2], spec.shape);
}

StoredTensors GgufTensors::as_parameters(StoredTensors tensors) const {
    StoredTensors renamed;
    for (const ParameterSpec& spec : decoder_parameters(*config_)) {
        const bool has_name = !spec.is_adapter || spec.name.ends_with(".weight"); // Of adapters, GGUF has only LoRA's.
        if (std::optional<StoredTensor> tensor = has_name ? take(tensors, spec) : std::nullopt) {
            renamed.emplace(spec.name, std::move(*tensor));
        }
    }
    for (const char* name : divisor_tensors) {
        tensors.erase(name);
    }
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
