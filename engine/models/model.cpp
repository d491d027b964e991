#include "engine/models/model.h"

#include "engine/core/strings.h"
#include "engine/models/lora.h"
#include "engine/models/peft.h"
#include "engine/models/tensor_names.h"
#include "engine/nn/network/graph_file.h"
#include "engine/nn/network/lowering.h"

#include <algorithm>

namespace vernier {
namespace {

/// A graph file whose `format` is wrong should be told so, and not that it lacks a `model_type`.
bool is_meant_as_graph(const JsonView& root) {
    return network::is_graph(root) || (!root["model_type"] && root["steps"].is_array());
}

DecoderConfig read_config(const Family& family, const JsonView& root, std::vector<Setting>& settings) {
    ConfigReader reader(root, settings);
    reader.text("model_type", "");
    ConfigReader text = reader.within(family.text_config(root));
    DecoderConfig config = family.read(text);
    config.tied_head = reader.flag("tie_word_embeddings", family.ties_head);
    return config;
}

bool same_values(const StoredTensor& a, const StoredTensor& b) {
    constexpr Index block = 1 << 18;
    std::vector<float> from_a;
    std::vector<float> from_b;
    for (Index first = 0; a.shape == b.shape && from_a == from_b && first < a.shape.elements(); first += block) {
        from_a.resize(std::min(block, a.shape.elements() - first));
        from_b.resize(from_a.size());
        a.read(first, DType::F32, std::as_writable_bytes(std::span(from_a)));
        b.read(first, DType::F32, std::as_writable_bytes(std::span(from_b)));
    }
    return a.shape == b.shape && from_a == from_b;
}

} // namespace

Model::Model(const std::string& name, Monitor& monitor, const std::string& adapter)
    : monitor_(&monitor),
      files_(name, monitor, adapter),
      config_path_(files_.config()),
      document_(JsonDocument::load(config_path_)) {
    if (!is_meant_as_graph(document_.root())) {
        read_language_model();
        return;
    }
    network::Network written = network::read_graph(document_.root());
    try {
        network_ = std::make_shared<const network::ShapedNetwork>(network::infer_shapes(std::move(written)));
        (void)parameter_count(); // Which checks how each weight starts.
    } catch (const Error& error) {
        throw error.at(config_path_.string());
    }
}

void Model::require_language_model() const {
    if (network_) {
        throw bad_input("{}: this is a graph file, and only a language model can do that", config_path_.string());
    }
}

const Family& Model::family() const {
    require_language_model();
    return *family_;
}

const DecoderConfig& Model::config() const {
    require_language_model();
    return config_;
}

std::vector<ParameterSpec> Model::parameters() const {
    return network_ ? network::parameters_of(*network_) : decoder_parameters(config_);
}

void Model::read_language_model() {
    family_ = &find_family(document_.root());
    config_ = read_config(*family_, document_.root(), settings_);
    for (const std::string_view key : family_->inert_keys) {
        if (const JsonView value = family_->text_config(document_.root())[key]) {
            monitor_->warn(
                value.error(fmt::format("not applied, because transformers does not apply it to a {}", family_->name))
                    .what());
        }
    }
    if (Repository* repository = files_.adapter()) {
        read_adapter(*repository);
    }
}

void Model::read_adapter(Repository& adapter) {
    const JsonDocument settings = JsonDocument::load(adapter.require(adapter_config_file));
    Lora lora = read_peft_config(settings.root());
    const fs::path path = adapter.require(adapter_weights_file, "; Vernier reads safetensors only");
    StoredTensors stored = with_graph_names(without_peft_prefix(open_safetensors(path)), *family_, config_);
    const std::size_t tensors = stored.size();
    for (const std::string& layer : choose_linear_layers(config_, {})) {
        if (!is_peft_target(settings.root(), transformers_name(*family_, layer))) {
            std::erase_if(stored, [&](const auto& entry) { return entry.first.starts_with(layer + ".lora_"); });
        } else if (stored.contains(fmt::format("{}.{}.weight", layer, Lora::down))) {
            lora.modules.insert(layer);
        }
    }
    if (stored.size() < tensors) {
        monitor_->warn(fmt::format("{}: {} tensors are for layers that {} does not target, so as in PEFT they are not "
                                   "applied",
                                   path.string(), tensors - stored.size(), adapter_config_file));
    }
    config_.lora = lora;
    bind(std::move(stored), true, path.string());
    if (lora.modules.empty()) {
        throw bad_input("{}: there are no adapters for the language model in it", path.string());
    }
}

Index Model::parameter_count() const {
    std::vector<ParameterSpec> counted = parameters();
    std::erase_if(counted, [](const ParameterSpec& spec) { return spec.is_buffer || spec.is_adapter; });
    return count_elements(counted);
}

void Model::bind_weights() {
    if (files_.is_lone_config() || is_bound_) {
        return;
    }
    const OpenedWeights opened = files_.open_weights();
    StoredTensors stored = network_ ? opened.tensors : with_graph_names(opened.tensors, *family_, config_);
    if (!network_) {
        settle_tied_head(stored);
    }
    bind(std::move(stored), false, opened.source.string());
    is_bound_ = true;
}

void Model::bind(StoredTensors stored, bool adapters, const std::string& source) {
    StoredTensors bound;
    for (const ParameterSpec& parameter : parameters()) {
        if (parameter.is_adapter == adapters) {
            bound.emplace(parameter.name, take(stored, parameter, source));
        }
    }
    if (!stored.empty()) {
        const auto& [name, tensor] = *stored.begin();
        throw bad_input("{}: tensor {} has no place in {}{}", tensor.file->path().string(), excerpt(name),
                        adapters ? "an adapter of this model's linear layers"
                                 : fmt::format("the model that {} describes", config_path_.filename().string()),
                        stored.size() > 1 ? fmt::format(", nor have {} more", stored.size() - 1) : "");
    }
    weights_.merge(bound);
}

void Model::replace_weights(const StoredTensors& trained) {
    bind_weights();
    for (const ParameterSpec& parameter : parameters()) {
        const auto master = trained.find(parameter.name + suffix::master);
        if (const auto found = master != trained.end() ? master : trained.find(parameter.name);
            found != trained.end()) {
            StoredTensors one{{parameter.name, found->second}};
            weights_.insert_or_assign(parameter.name, take(one, parameter, found->second.file->path().string()));
        }
    }
}

void Model::settle_tied_head(StoredTensors& stored) {
    const std::string embedding = fmt::format("{}.{}.weight", config_.names.base, config_.names.token_embedding);
    const auto head = stored.find(fmt::format("{}.weight", config_.names.head));
    if (!config_.tied_head || head == stored.end()) {
        return;
    }
    // Some writers keep the head as the only copy.
    const auto [table, was_absent] = stored.emplace(embedding, head->second);
    if (was_absent || same_values(table->second, head->second)) {
        stored.erase(head);
        return;
    }
    monitor_->warn(fmt::format("{}: {} differs from the embedding, so it stays untied in spite of tie_word_embeddings",
                               head->second.file->path().string(), head->first));
    config_.tied_head = false;
    std::ranges::find(settings_, "tie_word_embeddings", &Setting::key)->value = false;
}

StoredTensor Model::take(StoredTensors& stored, const ParameterSpec& parameter, const std::string& source) const {
    auto entry = stored.extract(parameter.name);
    if (!entry) {
        throw bad_input("{}: tensor {} is missing", source, parameter.name);
    }
    const StoredTensor& tensor = entry.mapped();
    if (tensor.shape != parameter.shape) {
        throw bad_input("{}: tensor {} has shape {}, but {} implies {}", tensor.file->path().string(), parameter.name,
                        to_string(tensor.shape),
                        parameter.is_adapter ? fmt::format("{} with this base", adapter_config_file)
                                             : config_path_.filename().string(),
                        to_string(parameter.shape));
    }
    if (!tensor.dtype || !is_float(*tensor.dtype)) {
        throw bad_input("{}: tensor {} has dtype {}; weights must be F64, F32, F16 or BF16",
                        tensor.file->path().string(), parameter.name, tensor.dtype_name);
    }
    return tensor;
}

} // namespace vernier
