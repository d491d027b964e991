#include "engine/models/gguf/export.h"

#include "engine/core/quantization.h"
#include "engine/core/strings.h"
#include "engine/models/gguf/keys.h"
#include "engine/models/gguf/tensors.h"
#include "engine/models/weights.h"
#include "engine/precision/resolver.h"

#include <nlohmann/json.hpp>

namespace vernier {
namespace {

/// In q4_k_m, the values and the down projections get more bits in the first and last eighth of those that the model
/// has, and in every third between them.
std::set<std::string> favoured_among(const std::vector<std::string>& tensors) {
    std::set<std::string> favoured;
    for (const char* kind : {"attn_*v.weight", "ffn_down.weight", "ffn_down_exps.weight"}) {
        std::vector<std::string> all;
        std::ranges::copy_if(tensors, std::back_inserter(all),
                             [&](const std::string& name) { return matches_within(kind, name); });
        for (Index i = 0, n = std::ssize(all); i < n; ++i) {
            if (i < n / 8 || i >= 7 * n / 8 || (i - n / 8) % 3 == 2) {
                favoured.insert(all[i]);
            }
        }
    }
    return favoured;
}

/// What llama.cpp and Ollama show as a file's type.
Index file_type(const std::string& mixture, const MatrixTypes& types) {
    const std::map<std::string, Index, std::less<>> numbers{{"fp32", 0},    {"fp16", 1},  {"q4_0", 2},  {"q4_1", 3},
                                                            {"q8_0", 7},    {"q5_0", 8},  {"q5_1", 9},  {"q4_k", 15},
                                                            {"q4_k_m", 15}, {"q5_k", 17}, {"q6_k", 18}, {"bf16", 32}};
    const auto uses = [&](const auto& entry) {
        return std::ranges::count(types, entry.second, &MatrixTypes::value_type::second);
    };
    return numbers.find(mixture.empty() ? name_of(std::ranges::max_element(types, {}, uses)->second) : mixture)->second;
}

/// To the precision of the floats that GGUF has.
bool is_close(double a, double b) {
    return std::abs(a - b) <= 1e-6 * std::abs(a);
}

bool rotates_alike(const RotaryPositions& a, const RotaryPositions& b) {
    return is_close(a.magnitude, b.magnitude) && std::ranges::equal(a.frequencies, b.frequencies, is_close) &&
           std::ranges::equal(a.long_frequencies, b.long_frequencies, is_close);
}

/// In words. Empty if there is none.
std::string difference_between(const DecoderConfig& a, const DecoderConfig& b) {
    if (a.activation != b.activation || !is_close(a.logit_softcap, b.logit_softcap)) {
        return a.activation != b.activation ? "activation function" : "soft cap of the logits";
    }
    if (a.experts.routing != b.experts.routing) {
        return "weights of the experts";
    }
    const auto reach = [&](const LayerConfig& layer) {
        return std::min(layer.window > 0 ? layer.window : b.context_length, b.context_length);
    };
    for (std::size_t i = 0; i < a.layers.size(); ++i) {
        const auto& [ours, theirs] = std::tie(a.layers[i], b.layers[i]);
        if (reach(ours) != reach(theirs) || !is_close(ours.scale, theirs.scale)) {
            return fmt::format("{} in layer {}", reach(ours) != reach(theirs) ? "sliding window" : "scale of attention",
                               i);
        }
        const bool rotates = !a.rotaries.empty() && ours.rotary >= 0 && theirs.rotary >= 0;
        if (rotates ? !rotates_alike(a.rotaries[ours.rotary], b.rotaries[theirs.rotary])
                    : ours.rotary != theirs.rotary) {
            return fmt::format("RoPE in layer {}", i);
        }
    }
    const std::vector<ParameterSpec> theirs = decoder_parameters(b);
    for (const ParameterSpec& spec : decoder_parameters(a)) {
        const auto found = std::ranges::find(theirs, spec.name, &ParameterSpec::name);
        if (!spec.is_adapter && (found == theirs.end() || found->shape != spec.shape)) {
            return fmt::format("{} of shape {}", spec.name, to_string(spec.shape));
        }
    }
    return "";
}

} // namespace

MatrixTypes types_named(const LanguageModel& model, const std::string& name, bool adapters_alone) {
    const DecoderConfig& config = model.config();
    const GgufTensors gguf(model.architecture().gguf, config);
    std::vector<ParameterSpec> matrices = model.parameters();
    std::erase_if(matrices, [&](const ParameterSpec& spec) {
        return adapters_alone ? !spec.is_adapter : !is_weight_matrix(spec);
    });
    std::vector<std::string> tensors(matrices.size());
    std::ranges::transform(matrices, tensors.begin(),
                           [&](const ParameterSpec& spec) { return gguf.name_of(spec.name); });
    const std::set<std::string> favoured = name == "q4_k_m" ? favoured_among(tensors) : std::set<std::string>{};
    MatrixTypes types;
    for (std::size_t i = 0; i < tensors.size(); ++i) {
        const bool is_head = config.tied_head ? matrices[i].by_token : tensors[i] == "output.weight";
        DType wanted = favoured.contains(tensors[i]) || (is_head && name.starts_with("q4"))
                           ? DType::Q6_K
                           : dtype_named(name).value_or(DType::Q4_K);
        wanted = is_block(wanted) && tensors[i] == model.architecture().gguf.plain_tensor ? DType::F16 : wanted;
        types[matrices[i].name] = fitting_format(wanted, gguf.shape_of(matrices[i]).columns()).value_or(DType::F16);
    }
    return types;
}

MatrixTypes types_under(const LanguageModel& model, const Policy& policy, Monitor& monitor) {
    const GgufTensors gguf(model.architecture().gguf, model.config());
    Frozen frozen;
    for (const ParameterSpec& spec : model.parameters()) {
        const auto stored = model.weights().find(spec.name);
        const DType in_file = stored == model.weights().end() ? DType::F32 : stored->second.dtype.value_or(DType::F32);
        if (is_weight_matrix(spec)) {
            frozen[spec.name] = {
                {}, gguf.shape_of(spec).columns(), is_block(in_file) ? std::optional(in_file) : std::nullopt};
        }
    }
    const Graph graph = model.predict({1, 1});
    Resolver resolver(policy, graph, frozen);
    MatrixTypes types;
    for (const auto& [name, how] : frozen) {
        const DType dtype = types[name] =
            resolver.decide(resolver.site_of(graph, graph.find(name).value_or(ValueId{}))).dtype;
        if (is_scaled(dtype)) {
            throw bad_input("--policy: {} is {}, which GGUF lacks", name, name_of(dtype));
        }
    }
    for (const auto& [name, dtype] : policy.pins) {
        if (is_block(dtype) && !types.contains(name)) {
            monitor.warn(fmt::format("in the policy, the pin of {} matches no matrix of this model", excerpt(name)));
        }
    }
    return types;
}

GgufExport::GgufExport(const LanguageModel& model, bool adapters_alone, const Json& other_keys)
    : model_(&model),
      adapters_alone_(adapters_alone),
      parameters_(model.parameters()),
      metadata_(std::make_shared<Json>(other_keys)) {
    std::erase_if(parameters_, [&](const ParameterSpec& spec) { return spec.is_adapter != adapters_alone; });
    const Architecture& architecture = model.architecture();
    const GgufTensors gguf(architecture.gguf, model.config());
    Json& metadata = *metadata_;
    metadata["general.architecture"] = architecture.gguf.name;
    metadata["general.type"] = adapters_alone ? "adapter" : "model";
    metadata["general.file_type"] = 0;
    metadata["general.quantization_version"] = 2;
    if (adapters_alone) {
        const Lora lora = model.config().lora.value_or(Lora{});
        for (const std::string& module : lora.modules) {
            if (gguf.name_of(module).ends_with("_exps.weight") || module.ends_with("shared_expert_gate")) {
                throw bad_input("Vernier writes no GGUF adapter for {}; merge it with --format gguf, or leave it out "
                                "of --lora-targets",
                                module);
            }
            if (gguf.name_of(module) == architecture.gguf.plain_tensor) {
                throw bad_input(
                    "llama.cpp would pass over the adapter of {}; merge it with --format gguf, or train with "
                    "--lora-targets self_attn,mlp",
                    module);
            }
        }
        metadata.update(
            {{"adapter.type", "lora"}, {"adapter.lora.alpha", lora.scale() * static_cast<double>(lora.rank)}});
        return;
    }
    std::vector<Setting> unused;
    ConfigReader config(architecture.text_config(model.config_json()), unused);
    const Json keys = architecture.gguf.write(model.config(), config);
    for (const auto& [key, value] : keys.items()) {
        if (std::ranges::count(divisor_tensors, key) > 0) {
            value.get_to(divisors_[key]);
        } else {
            metadata[fmt::format("{}.{}", architecture.gguf.name, key)] = value;
        }
    }
    require_same_model();
}

/// The readers know what llama.cpp assumes where a file has no key.
void GgufExport::require_same_model() const {
    const std::string source = fmt::format("{}, as GGUF", model_->config_path().string());
    const JsonDocument metadata = JsonDocument::of(*metadata_, source);
    StoredTensors shapes;
    for (const TensorToWrite& tensor : tensors({})) {
        shapes[tensor.name].shape = tensor.type.shape;
    }
    GgufKeys keys(metadata.root(), shapes, divisors_);
    const JsonDocument config = JsonDocument::of(config_from_gguf(keys, metadata.root()), source);
    std::vector<Setting> unused;
    const std::string difference =
        difference_between(model_->config(), read_config(find_architecture(config.root()), config.root(), unused));
    if (!difference.empty()) {
        throw bad_input("{}: llama.cpp's {} cannot have this model's {}, so it would compute something else; export it "
                        "with --format hf",
                        model_->config_path().string(), model_->architecture().gguf.name, difference);
    }
}

std::vector<TensorToWrite> GgufExport::tensors(const MatrixTypes& types) const {
    const GgufTensors gguf(model_->architecture().gguf, model_->config());
    std::vector<TensorToWrite> all;
    for (const ParameterSpec& spec : parameters_) {
        const auto type = types.find(spec.name);
        for (const GgufTensors::Part& part : gguf.parts_of(spec)) {
            all.push_back({part.name, {type != types.end() ? type->second : DType::F32, part.shape}});
        }
    }
    for (const auto& [name, divisors] : divisors_) {
        all.push_back({name, {DType::F32, {std::ssize(divisors)}}, [values = std::span(divisors)](File& file) {
                           file.write(std::as_bytes(values));
                       }});
    }
    return all;
}

Index GgufExport::bytes(const MatrixTypes& types) const {
    return gguf_bytes(*metadata_, tensors(types));
}

void GgufExport::write(const fs::path& path, const WeightSource& weights, const MatrixTypes& types,
                       const std::string& mixture, Monitor& monitor) const {
    const GgufTensors gguf(model_->architecture().gguf, model_->config());
    const WeightSource values = adapters_alone_ ? weights : model_->merged(weights);
    Meter meter(monitor, adapters_alone_ ? "save adapter" : "save model", Progress::Unit::Bytes, bytes(types));
    std::vector<TensorToWrite> all = tensors(types);
    for (auto tensor = all.begin(); const ParameterSpec& spec : parameters_) {
        for (const GgufTensors::Part& part : gguf.parts_of(spec)) {
            tensor->write = [&, part, type = tensor->type](File& file) {
                const BlockSource elements = part.of(values(spec));
                visit_blocks(gguf.moves_columns(spec) ? elements : by_importance(*model_, spec, elements), type,
                             [&](std::span<const std::byte> block) { file.write(block); });
                meter.advance(type.bytes());
            };
            ++tensor;
        }
    }
    Json metadata = *metadata_;
    metadata["general.file_type"] = file_type(mixture, types);
    write_gguf(path, metadata, all);
}

} // namespace vernier
