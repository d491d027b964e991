#include "engine/hub/model_files.h"

#include "engine/core/strings.h"
#include "engine/formats/gguf_tokenizer.h"
#include "engine/formats/json.h"
#include "engine/formats/limits.h"
#include "engine/formats/run_layout.h"
#include "engine/formats/text.h"

#include <algorithm>
#include <array>

#include <fnmatch.h>

namespace vernier {
namespace {

constexpr std::array companion_files{
    "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json", "vocab.json",
    "merges.txt", "tokenizer.model", "chat_template.jinja", "generation_config.json",
    // For the towers of a model that sees or hears.
    "preprocessor_config.json", "processor_config.json", "video_preprocessor_config.json"};

std::string saved_if_run(const std::string& name) {
    if (name.empty()) {
        throw bad_input("MODEL is required: a folder, a hub name, a GGUF file, a config.json or a graph file");
    }
    if (!is_run(name) || path_exists(fs::path(name) / "config.json")) {
        return name;
    }
    const std::optional<fs::path> saved = saved_by(name);
    if (!saved) {
        throw bad_input("{}: this run has no saved model; a run saves one when it ends or is stopped{}", name,
                        list_folder(checkpoints_folder(name)).empty()
                            ? ""
                            : ". Go on with `train --resume`, or take `export --checkpoint last`");
    }
    return *saved;
}

Repository base_of(const fs::path& adapter_config, Monitor& monitor) {
    const JsonDocument config = JsonDocument::load(adapter_config);
    const JsonView name = config.root()["base_model_name_or_path"];
    // A run may have been moved since it named its own copy.
    const fs::path own = sources_folder(absolute_path(adapter_config).parent_path().parent_path()) / "model";
    if (name.is_text() && name.text().ends_with(sources_folder("/").string() + "/model") && is_folder(own)) {
        return {own, monitor};
    }
    try {
        return {name.text(), monitor};
    } catch (const Error& error) {
        throw name.error(fmt::format("{}; give the base as MODEL, and this folder as --adapter", error.what()));
    }
}

} // namespace

Repository::Repository(std::string name, Monitor& monitor) : name_(std::move(name)) {
    const fs::path path = name_;
    const std::size_t colon = name_.find(':');
    if (path_exists(path)) {
        name_ = absolute_path(path);
        folder_ = is_folder(path) ? path : path.parent_path();
        gguf_ = is_gguf(path) ? std::optional(open_gguf(name_)) : std::nullopt;
    } else if (colon != std::string::npos && is_hub_name(name_.substr(0, colon)) && colon + 1 < name_.size()) {
        gguf_ = open_gguf(HubRepository(name_.substr(0, colon), monitor).fetch_gguf(name_.substr(colon + 1)));
    } else if (is_hub_name(name_) && path.extension() != ".json" && path.extension() != ".gguf") {
        hub_.emplace(name_, monitor);
    } else {
        throw bad_input("{}: no such folder or file, and it is not the name of a hub model", name_);
    }
}

const Companions& Repository::within_gguf() {
    if (!within_gguf_) {
        within_gguf_ = gguf_ ? tokenizer_files_of(whole_metadata(*gguf_).root()) : Companions{};
    }
    return *within_gguf_;
}

bool Repository::has(const std::string& file) {
    return within_gguf().contains(file) || fetch(file);
}

std::optional<ModelText> Repository::text(const std::string& file, Index limit) {
    if (const auto found = within_gguf().find(file); found != within_gguf().end()) {
        return ModelText{fmt::format("{} (as {})", name_, file), found->second};
    }
    const std::optional<fs::path> path = fetch(file);
    return path ? std::optional(ModelText{*path, read_text(*path, limit)}) : std::nullopt;
}

std::optional<fs::path> Repository::at_hand(const std::string& file) const {
    if (hub_) {
        return hub_->cached(file);
    }
    return !gguf_ && path_exists(folder_ / file) ? std::optional(folder_ / file) : std::nullopt;
}

std::optional<fs::path> Repository::fetch(const std::string& file) {
    return hub_ ? hub_->fetch(file) : at_hand(file);
}

std::optional<Error> Repository::doubt_about(const std::string& file) const {
    return hub_ ? hub_->doubt_about(file) : std::nullopt;
}

fs::path Repository::require(const std::string& file, std::string_view advice) {
    if (const std::optional<fs::path> path = fetch(file)) {
        return *path;
    }
    if (const std::optional<Error> doubt = doubt_about(file)) {
        throw Error(*doubt);
    }
    if (gguf_) {
        throw bad_input("{}: it has nothing in place of {}{}", name_, file, advice);
    }
    if (hub_) {
        throw bad_input("{}: {}{}", name_, hub_->explain_absence(file), advice);
    }
    throw bad_input("{}: the file is missing{}", (folder_ / file).string(), advice);
}

bool is_weights_file(const std::string& file) {
    return file == weights_file || file == weights_index_file || file == adapter_weights_file ||
           fnmatch("model-[0-9][0-9][0-9][0-9][0-9]-of-[0-9][0-9][0-9][0-9][0-9].safetensors", file.c_str(), 0) == 0;
}

bool is_companion(std::string_view file) {
    return std::ranges::count(companion_files, file) > 0;
}

ModelFiles::ModelFiles(const std::string& name, Monitor& monitor, const std::string& adapter)
    : monitor_(&monitor), base_(saved_if_run(name), monitor) {
    if (const std::optional<fs::path> config = is_folder(name) ? base_.at_hand(adapter_config_file) : std::nullopt) {
        if (!adapter.empty()) {
            throw bad_input("{}: this is an adapter, and --adapter names another; give their base as MODEL", name);
        }
        adapter_.emplace(base_.name(), monitor);
        if (!has_weights_at_hand()) {
            base_ = base_of(*config, monitor);
            is_adapters_base_ = true;
        }
    } else if (!adapter.empty()) {
        adapter_.emplace(saved_if_run(adapter), monitor);
    }
    const fs::path path = base_.name();
    lone_config_ = !base_.is_on_hub() && gguf() == nullptr && !is_folder(path);
    if (lone_config_ && path.extension() == ".safetensors") {
        throw bad_input("{}: name the model's folder, not its weights file", name);
    }
}

fs::path ModelFiles::config() {
    if (lone_config_ || gguf() != nullptr) {
        return name();
    }
    const std::optional<fs::path> graph = base_.at_hand("config.json") ? std::nullopt : base_.at_hand(graph_file);
    return graph
               ? *graph
               : base_.require("config.json", base_.is_on_hub() && lowercase(name()).find("gguf") != std::string::npos
                                                  ? "; name one of its GGUF files by its type, as in owner/repo:Q4_K_M"
                                                  : "");
}

bool ModelFiles::has_weights_at_hand() const {
    const std::optional<fs::path> index = base_.at_hand(weights_index_file);
    if (!base_.is_on_hub() || !index || base_.at_hand(weights_file)) {
        return !lone_config_ && (index || base_.at_hand(weights_file) || gguf() != nullptr);
    }
    const JsonDocument shards = JsonDocument::load(*index);
    return std::ranges::all_of(shards.root()["weight_map"].members(),
                               [&](const auto& entry) { return base_.at_hand(entry.second.text()).has_value(); });
}

OpenedWeights ModelFiles::open_weights() {
    if (gguf() != nullptr) {
        return {name(), gguf()->tensors};
    }
    // As in transformers, the one file wins: an index beside it is left over from an earlier saving.
    std::optional<fs::path> index = base_.at_hand(weights_file) ? std::nullopt : base_.at_hand(weights_index_file);
    if (!index && !base_.fetch(weights_file)) {
        index = base_.fetch(weights_index_file);
    }
    if (index) {
        return {*index, open_shards(*index, [&](const std::string& shard) {
                    std::optional<fs::path> path = base_.fetch(shard);
                    require_known(shard);
                    return path;
                })};
    }
    const fs::path single =
        base_.require(weights_file, ", as is an index of shards; Vernier reads safetensors only, and makes "
                                    "random weights when MODEL is the config.json itself");
    return {single, open_safetensors(single)};
}

ModelText ModelFiles::tokenizer() {
    const std::string file = "tokenizer.json";
    if (!has(file)) {
        std::ignore = home_of(file).require(file, "; text needs a tokenizer, and JSONL of input_ids does not");
    }
    return optional_file(file).value_or(ModelText{});
}

void ModelFiles::require_known(const std::string& file) {
    if (const std::optional<Error> doubt = home_of(file).doubt_about(file)) {
        throw Error(doubt->kind(), fmt::format("{}, so it is not known whether the model has one", doubt->what()));
    }
}

Companions ModelFiles::read_companions() {
    Companions found;
    for (const char* file : companion_files) {
        if (const std::optional<fs::path> path = home_of(file).fetch(file)) {
            found[file] = read_file(*path, limits::companion_file); // Not all of them are text.
        } else if (std::optional<ModelText> within = optional_file(file)) {
            found[file] = std::move(within->text);
        }
    }
    for (const char* file : {"tokenizer.json", "tokenizer_config.json", "generation_config.json"}) {
        if (const std::optional<Error> doubt = home_of(file).doubt_about(file)) {
            monitor_->warn(fmt::format("{}, so what is saved will have none", doubt->what()));
        }
    }
    return found;
}

Repository& ModelFiles::home_of(const std::string& file) {
    // A template may be in either of two files, so the base's must not hide the adapter's.
    const bool is_adapters =
        adapter_ && is_companion(file) &&
        (adapter_->has(file) || (file == "chat_template.jinja" && adapter_->fetch("tokenizer_config.json")));
    return is_adapters ? *adapter_ : base_;
}

} // namespace vernier
