#include "engine/io/model_files.h"

#include "engine/io/json.h"
#include "engine/io/limits.h"
#include "engine/io/run_layout.h"

#include <algorithm>
#include <array>

namespace vernier {
namespace {

constexpr std::array companion_files{
    "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json",     "vocab.json",
    "merges.txt",     "tokenizer.model",       "chat_template.jinja",     "generation_config.json"};

std::string saved_if_run(const std::string& name) {
    if (name.empty()) {
        throw bad_input("MODEL is required: a folder, a hub name, a config.json or a graph file");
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
    try {
        return {name.text(), monitor};
    } catch (const Error& error) {
        throw name.error(fmt::format("{}; give the base as MODEL, and this folder as --adapter", error.what()));
    }
}

} // namespace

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
        }
    } else if (!adapter.empty()) {
        adapter_.emplace(saved_if_run(adapter), monitor);
    }
    const fs::path path = base_.name();
    lone_config_ = !base_.is_on_hub() && !is_folder(path);
    if (lone_config_ && path.extension() == ".safetensors") {
        throw bad_input("{}: name the model's folder, not its weights file", name);
    }
}

fs::path ModelFiles::config() {
    if (lone_config_) {
        return name();
    }
    const std::optional<fs::path> graph = base_.at_hand("config.json") ? std::nullopt : base_.at_hand(graph_file);
    return graph ? *graph : base_.require("config.json");
}

bool ModelFiles::has_weights_at_hand() const {
    const std::optional<fs::path> index = base_.at_hand(weights_index_file);
    if (!base_.is_on_hub() || !index) {
        return !lone_config_ && (index || base_.at_hand(weights_file));
    }
    const JsonDocument shards = JsonDocument::load(*index);
    return std::ranges::all_of(shards.root()["weight_map"].members(),
                               [&](const auto& entry) { return base_.at_hand(entry.second.text()).has_value(); });
}

OpenedWeights ModelFiles::open_weights() {
    std::optional<fs::path> index = base_.at_hand(weights_index_file);
    if (index && base_.at_hand(weights_file)) {
        monitor_->warn(
            fmt::format("{}: using the shards that this index names, and not {}", index->string(), weights_file));
    }
    if (!index && !base_.fetch(weights_file)) {
        index = base_.fetch(weights_index_file);
    }
    if (index) {
        return {*index, open_shards(*index, [&](const std::string& shard) { return base_.fetch(shard); })};
    }
    const fs::path single =
        base_.require(weights_file, ", as is an index of shards; Vernier reads safetensors only, and makes "
                                    "random weights when MODEL is the config.json itself");
    return {single, open_safetensors(single)};
}

fs::path ModelFiles::tokenizer() {
    return home_of("tokenizer.json")
        .require("tokenizer.json", "; text needs a tokenizer, and JSONL of input_ids does not");
}

std::optional<fs::path> ModelFiles::optional_file(const std::string& file) {
    try {
        return home_of(file).fetch(file);
    } catch (const Error& error) {
        monitor_->throw_if_stopped();
        monitor_->warn(fmt::format("going on without {}: {}", file, error.what()));
        return std::nullopt;
    }
}

std::map<std::string, std::string> ModelFiles::read_companions() {
    std::map<std::string, std::string> found;
    bool reachable = true;
    for (const char* file : companion_files) {
        std::optional<fs::path> path;
        try {
            path = reachable ? home_of(file).fetch(file) : base_.at_hand(file);
        } catch (const Error& error) {
            monitor_->throw_if_stopped();
            monitor_->warn(fmt::format("only cached tokenizer files will be exported: {}", error.what()));
            reachable = false;
        }
        if (path) {
            found[file] = read_file(*path, limits::companion_file);
        }
    }
    return found;
}

Repository& ModelFiles::home_of(const std::string& file) {
    // A template may be in either of two files, so the base's must not hide the adapter's.
    const bool is_adapters = adapter_ && (adapter_->fetch(file) ||
                                          (file == "chat_template.jinja" && adapter_->fetch("tokenizer_config.json")));
    return is_adapters ? *adapter_ : base_;
}

} // namespace vernier
