#pragma once

#include "engine/formats/gguf.h"
#include "engine/formats/limits.h"
#include "engine/formats/safetensors.h"
#include "engine/hub/hub_repository.h"

namespace vernier {

/// The content of the tokenizer, template and generation files, by name.
using Companions = std::map<std::string, std::string>;

/// One of a model's files other than weights, as UTF-8.
struct ModelText {
    std::string name; ///< For messages.
    std::string text;

    [[nodiscard]] JsonDocument json() const { return {text, name}; }
};

/// The files of a model or an adapter: in a folder, on the hub, from where they are downloaded as they are asked for,
/// or all within a GGUF file.
class Repository {
public:
    /// Any other file than GGUF stands for its folder. Throws an Error if `name` is neither a path that exists nor a
    /// possible hub name.
    Repository(std::string name, Monitor& monitor);

    /// A path made absolute, or the hub name.
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool is_on_hub() const { return hub_.has_value(); }

    /// Null unless it is one.
    [[nodiscard]] const GgufFile* gguf() const { return gguf_ ? &*gguf_ : nullptr; }

    /// Of a file in a folder, or of what a GGUF file has in its place.
    [[nodiscard]] bool has(const std::string& file);
    [[nodiscard]] std::optional<ModelText> text(const std::string& file, Index limit = limits::companion_file);

    /// If it is here without a download.
    [[nodiscard]] std::optional<fs::path> at_hand(const std::string& file) const;
    [[nodiscard]] std::optional<fs::path> fetch(const std::string& file);
    /// See HubRepository's.
    [[nodiscard]] std::optional<Error> doubt_about(const std::string& file) const;
    /// Throws an Error, which ends with `advice`, if there is no such file.
    [[nodiscard]] fs::path require(const std::string& file, std::string_view advice = "");

private:
    [[nodiscard]] const Companions& within_gguf();

    std::string name_;
    std::optional<HubRepository> hub_;
    fs::path folder_;
    std::optional<GgufFile> gguf_;
    std::optional<Companions> within_gguf_;
};

/// What a network's folder has in place of a config.json.
inline constexpr const char* graph_file = "graph.json";
inline constexpr const char* adapter_config_file = "adapter_config.json";
inline constexpr const char* adapter_weights_file = "adapter_model.safetensors";

/// Whether Vernier saves weights, or their index, under this name.
bool is_weights_file(const std::string& file);

/// Whether a file of this name travels with exported weights.
bool is_companion(std::string_view file);

struct OpenedWeights {
    fs::path source; ///< The weights file, or the index of the shards.
    StoredTensors tensors;
};

/// The files of what a user calls MODEL: a folder, a GGUF file, a lone config.json or a hub name; a PEFT adapter's
/// folder, which names its base; or a run, which stands for what it has saved.
class ModelFiles {
public:
    /// Throws an Error if a name is neither a path that exists nor a possible hub name.
    ModelFiles(const std::string& name, Monitor& monitor, const std::string& adapter = "");

    /// Of the base: a path made absolute, or the hub name.
    [[nodiscard]] const std::string& name() const { return base_.name(); }
    /// Null without one.
    [[nodiscard]] Repository* adapter() { return adapter_ ? &*adapter_ : nullptr; }

    [[nodiscard]] const GgufFile* gguf() const { return base_.gguf(); }

    /// Whether the base is the one that the adapter names, and not the user's choice.
    [[nodiscard]] bool is_adapters_base() const { return is_adapters_base_; }
    /// Then the weights are random. A tokenizer may still lie beside it.
    [[nodiscard]] bool is_lone_config() const { return lone_config_; }

    /// Whether there are weights that open_weights() need not download.
    [[nodiscard]] bool has_weights_at_hand() const;
    [[nodiscard]] OpenedWeights open_weights();
    [[nodiscard]] fs::path config();

    // An adapter's own tokenizer, template and generation files come before those of its base.

    [[nodiscard]] ModelText tokenizer();
    /// A file that a model need not have. Offline, one that is not in the cache counts as absent.
    [[nodiscard]] bool has(const std::string& file) { return home_of(file).has(file); }
    [[nodiscard]] std::optional<ModelText> optional_file(const std::string& file,
                                                         Index limit = limits::companion_file) {
        return home_of(file).text(file, limit);
    }
    /// The same, whatever an adapter has.
    [[nodiscard]] std::optional<ModelText> base_file(const std::string& file) { return base_.text(file); }
    /// For a file whose absence decides what is learned. Throws an Error if it only counts as absent.
    void require_known(const std::string& file);
    /// Those that exist.
    [[nodiscard]] Companions read_companions();

    std::vector<std::string> added_tokens; ///< Those that the user adds to its tokenizer.

private:
    /// The one to ask for a companion.
    [[nodiscard]] Repository& home_of(const std::string& file);

    Monitor* monitor_;
    Repository base_;
    std::optional<Repository> adapter_;
    bool lone_config_ = false;
    bool is_adapters_base_ = false;
};

} // namespace vernier
