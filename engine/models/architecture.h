#pragma once

#include "engine/core/block_source.h"
#include "engine/formats/json.h"
#include "engine/nn/decoder_config.h"

#include <array>
#include <map>
#include <optional>
#include <variant>

namespace vernier {

/// One value of a model's configuration, as Vernier resolved it.
struct Setting {
    std::string key;
    std::variant<bool, Index, double, std::string> value;
    bool defaulted; ///< The file is silent, so this is the family's default.
};

/// Reads one object of a config.json with its family's defaults, checks each value, and keeps a record of the results.
class ConfigReader {
public:
    ConfigReader(JsonView object, std::vector<Setting>& record) : object_(std::move(object)), record_(&record) {}

    [[nodiscard]] JsonView operator[](std::string_view key) const { return object_[key]; }
    /// A reader of another object, with the same record. There its keys follow `prefix`.
    [[nodiscard]] ConfigReader within(JsonView object, std::string prefix = "") const;

    /// Whether the key is there and null, which often means "none" where its absence means the default.
    [[nodiscard]] bool is_null(std::string_view key) const { return object_[key].exists() && !object_[key]; }

    Index size(std::string_view key, Index fallback, Index least = 1, Index most = largest_size);
    bool flag(std::string_view key, bool fallback);
    std::string text(std::string_view key, const std::string& fallback);
    /// Above 0. Without a fallback, the key is required.
    double positive(std::string_view key, std::optional<double> fallback);
    /// In [0, 1).
    double fraction(std::string_view key, double fallback);

    /// Sizes end up in 32-bit ids and in CBLAS's int arguments.
    static constexpr Index largest_size = Index{1} << 30;

private:
    template <class T>
    T keep(std::string_view key, T value);

    JsonView object_;
    std::vector<Setting>* record_;
    std::string prefix_;
};

class GgufKeys;
struct ParameterSpec;

using Rearranging = std::function<BlockSource(BlockSource)>;

/// An architecture as llama.cpp has it.
struct GgufDialect {
    using Modules = std::map<std::string_view, std::string_view>;

    std::string_view name; ///< Empty if it has none.
    /// Makes the config.json. It may leave out the `model_type`.
    Json (*read)(GgufKeys&) = nullptr;
    /// Gives the metadata, without the architecture's name before each key. Whatever that leaves out is noticed when it
    /// is read again.
    Json (*write)(const DecoderConfig&, ConfigReader&) = nullptr;
    /// GGUF's name for each module, by its path within the base or within a layer.
    Modules modules;
    bool pairs_neighbours = false; ///< Whether RoPE does, so that the rows of q and k are in another order.
    std::string_view plain_tensor; ///< A matrix that llama.cpp neither quantises nor adapts.
    Modules whole_names;           ///< Of the parameters that are no module's weight or bias.
    /// What turns a parameter's elements into those of the tensor of this name, or back. Null if nothing need.
    Rearranging (*rearranging)(const DecoderConfig&, const ParameterSpec&, const std::string& tensor,
                               bool to_gguf) = nullptr;
};

/// One `model_type` of Hugging Face. Each is a file of architectures/, and a line of its registry.def.
struct Architecture {
    std::string_view name;
    std::string_view transformers_class; ///< That loads an export.
    DecoderConfig (*read)(ConfigReader&);
    /// Endings of tensors that old checkpoints store, but that are no parameters.
    std::vector<std::string_view> buffers;
    bool ties_head = false; ///< Unless the config says otherwise.
    /// Keys that look as if they changed the maths, but that transformers does not apply in this family.
    std::vector<std::string_view> inert_keys;

    GgufDialect gguf;

    // For a language model that is nested in one that also sees or hears.
    std::string_view text_type;                  ///< The `model_type` of its `text_config`, and of an export.
    std::string_view text_module;                ///< Its name as a submodule.
    std::vector<std::string_view> other_modules; ///< Their weights are not read.

    /// The gate, the up and the down projection of an expert, in checkpoints that store each by itself.
    std::array<std::string_view, 3> expert_matrices{"gate_proj", "up_proj", "down_proj"};
    std::pair<std::string_view, std::string_view> renamed; ///< A part of tensors' names in some checkpoints, and ours.
    std::string_view tie_key;                              ///< If the config has it, it overrides tie_word_embeddings.

    [[nodiscard]] bool is_nested() const { return !text_type.empty(); }
    /// The part of a config.json that describes the language model.
    [[nodiscard]] JsonView text_config(const JsonView& config) const;
};

/// The model `name`, whose language_model is `text`, and which has these other modules.
Architecture nested(Architecture text, std::string_view name, const std::vector<std::string_view>& others);

/// Whether it has a `model_type`, but none of those.
bool is_unknown_architecture(const JsonView& config);
/// Throws an Error that names an unknown or quantised architecture.
const Architecture& find_architecture(const JsonView& config);
/// The same for a GGUF file's `general.architecture`.
const Architecture& find_gguf_architecture(const JsonView& name);

} // namespace vernier
