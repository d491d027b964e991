#include "engine/models/language_model.h"

#include "engine/models/derived_weights.h"
#include "engine/models/gguf/tensors.h"
#include "engine/models/lora.h"
#include "engine/models/peft.h"
#include "engine/models/tensor_names.h"
#include "engine/models/weights.h"

namespace vernier {
namespace {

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

std::string_view torch_name(DType dtype) {
    switch (dtype) {
    case DType::F16:
        return "float16";
    case DType::BF16:
        return "bfloat16";
    default:
        return "float32";
    }
}

/// The config of a nested language model, once it stands alone.
Json unnested_config(const Architecture& architecture, const JsonView& outer) {
    const JsonView inner = architecture.text_config(outer);
    Json config = inner ? inner.raw() : Json::object();
    config["model_type"] = architecture.text_type;
    for (const std::string_view key : architecture.inert_keys) {
        config.erase(std::string(key));
    }
    for (const char* key : {"bos_token_id", "eos_token_id"}) {
        if (outer[key]) {
            config[key] = outer[key].raw();
        }
    }
    return config;
}

} // namespace

DecoderConfig read_config(const Architecture& architecture, const JsonView& root, std::vector<Setting>& settings) {
    ConfigReader reader(root, settings);
    reader.text("model_type", "");
    ConfigReader text = reader.within(architecture.text_config(root));
    DecoderConfig config = architecture.read(text);
    config.tied_head = reader.flag("tie_word_embeddings", architecture.ties_head);
    if (!architecture.tie_key.empty() && root[architecture.tie_key]) {
        config.tied_head = reader.flag(architecture.tie_key, false);
    }
    return config;
}

LanguageModel::LanguageModel(ModelFiles files, fs::path config_path, JsonDocument config, Monitor& monitor)
    : Model(std::move(files), std::move(config_path), std::move(config)),
      monitor_(&monitor),
      architecture_(&find_architecture(config_json())),
      config_(read_config(*architecture_, config_json(), settings_)) {
    for (const std::string_view key : architecture_->inert_keys) {
        if (const JsonView value = architecture_->text_config(config_json())[key]) {
            monitor.warn(
                value.error(fmt::format("not applied, because transformers does not apply it to a {}", kind())).what());
        }
    }
    if (Repository* repository = this->files().adapter()) {
        repository->gguf() != nullptr ? read_adapter(*repository->gguf()) : read_adapter(*repository);
    }
    if (this->files().gguf() != nullptr) {
        bind_weights(); // A plan depends on their types.
    }
}

void LanguageModel::read_adapter(const GgufFile& adapter) {
    config_.lora = read_gguf_adapter(adapter, architecture_->gguf, config_);
    bind_adapter(*config_.lora, GgufTensors(architecture_->gguf, config_).as_parameters(adapter.tensors), adapter.path);
}

void LanguageModel::read_adapter(Repository& adapter) {
    const JsonDocument settings = JsonDocument::load(adapter.require(adapter_config_file));
    Lora lora = read_peft_config(settings.root());
    const fs::path path = adapter.require(adapter_weights_file, "; Vernier reads safetensors only");
    StoredTensors stored =
        with_graph_names(without_peft_names(open_safetensors(path), settings.root()), *architecture_, config_);
    read_saved_modules(settings.root(), stored, lora);
    read_token_rows(settings.root(), stored, lora);
    const std::size_t tensors = stored.size();
    for (const std::string& layer : choose_linear_layers(config_, {})) {
        if (!is_peft_target(settings.root(), transformers_name(*architecture_, layer))) {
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
    bind_adapter(std::move(lora), std::move(stored), path);
}

void LanguageModel::read_saved_modules(const JsonView& settings, StoredTensors& stored, Lora& lora) {
    const std::string head(DecoderConfig::head);
    for (const std::string& module : choose_modules(config_, {"*"})) {
        const auto weight = stored.find(module + ".weight");
        if (weight != stored.end() && is_peft_saved(settings, transformers_name(*architecture_, module))) {
            lora.saved_modules.insert(module);
            if (module == head || module == config_.embedding_module()) {
                grow_vocabulary(weight->second.shape.rows());
            }
        }
    }
    if (!config_.tied_head || !lora.saved_modules.contains(config_.embedding_module())) {
        return;
    }
    if (!lora.saved_modules.contains(head)) {
        if (settings["ensure_weight_tying"].boolean_or(false)) {
            lora.saved_modules.insert(head);
        }
    } else if (same_values(stored.at(head + ".weight"), stored.at(config_.embedding_module() + ".weight"))) {
        stored.erase(head + ".weight");
    } else {
        config_.head_was_tied = std::exchange(config_.tied_head, false);
    }
}

void LanguageModel::read_token_rows(const JsonView& settings, const StoredTensors& stored, Lora& lora) {
    lora.tokens = peft_trainable_tokens(settings);
    for (const std::string& module : {config_.embedding_module(), std::string(DecoderConfig::head)}) {
        if (!lora.tokens.empty() && stored.contains(fmt::format("{}.{}", module, Lora::token_rows))) {
            lora.token_modules.insert(module);
            grow_vocabulary(std::ranges::max(lora.tokens) + 1);
        }
    }
}

void LanguageModel::set_lora(Lora lora) {
    if (config_.tied_head && lora.saved_modules.contains(std::string(DecoderConfig::head)) !=
                                 lora.saved_modules.contains(config_.embedding_module())) {
        config_.head_was_tied = std::exchange(config_.tied_head, false);
    }
    config_.lora = std::move(lora);
}

void LanguageModel::grow_vocabulary(Index tokens, std::map<Index, std::vector<std::int32_t>> pieces) {
    config_.pieces_of_tokens.merge(pieces);
    const Index more = std::max<Index>(tokens - config_.vocabulary_size, 0);
    config_.vocabulary_size += more;
    config_.added_tokens += more;
}

void LanguageModel::bind_adapter(Lora lora, StoredTensors stored, const std::string& source) {
    const bool is_empty = lora.modules.empty();
    set_lora(std::move(lora));
    bind(std::move(stored), true, source);
    if (is_empty) {
        throw bad_input("{}: there are no adapters for the language model in it", source);
    }
}

StoredTensors LanguageModel::as_parameters(const StoredTensors& stored) {
    if (files().gguf() != nullptr) {
        return GgufTensors(architecture_->gguf, config_).as_parameters(stored);
    }
    StoredTensors renamed = with_graph_names(stored, *architecture_, config_);
    nest_ = architecture_->is_nested() ? Nest(stored, *architecture_, config_) : Nest();
    settle_tied_head(renamed);
    return renamed;
}

void LanguageModel::settle_tied_head(StoredTensors& stored) {
    const std::string embedding = config_.embedding_module() + ".weight";
    const auto head = stored.find(fmt::format("{}.weight", DecoderConfig::head));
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

WeightSource LanguageModel::merged(WeightSource weights) const {
    return merged_weights(config_, std::move(weights));
}

WeightSource LanguageModel::completed(WeightSource stored) const {
    return with_derived_weights(config_, weights(), std::move(stored));
}

void LanguageModel::write_config(const fs::path& folder, DType dtype) const {
    const bool stays_nested = !nest_.others.empty();
    Json json = architecture_->is_nested() && !stays_nested ? unnested_config(*architecture_, config_json())
                                                            : config_json().raw();
    if (!stays_nested) {
        json["architectures"] = {architecture_->transformers_class};
    }
    json.erase(std::string(architecture_->tie_key));
    // transformers casts the weights to the dtype as it loads them. Older releases read the second spelling.
    const Json both{
        {"tie_word_embeddings", config_.tied_head}, {"dtype", torch_name(dtype)}, {"torch_dtype", torch_name(dtype)}};
    json.update(both);
    Json& text = stays_nested ? json["text_config"] : json;
    text.update(both);
    for (const Setting& setting : settings_) {
        if (setting.key.starts_with("vocab_size") && config_.added_tokens > 0) {
            text[setting.key] = std::get<Index>(setting.value) + config_.added_tokens;
        }
    }
    write_file(folder / "config.json", to_text(json, 2) + "\n");
}

const LanguageModel& language_model(const Model& model) {
    const auto* language = dynamic_cast<const LanguageModel*>(&model);
    if (language == nullptr) {
        throw bad_input("{}: this is a graph file, and only a language model can do that",
                        model.config_path().string());
    }
    return *language;
}

} // namespace vernier
