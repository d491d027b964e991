#pragma once

#include "engine/ops/guard.h"

#include <array>
#include <map>

namespace vernier {

/// What a policy can choose a type for. The last two are of a matrix product, and the others are classes of tensors.
enum class Aspect : std::uint8_t {
    Parameters,
    Activations,
    ActivationGradients, ///< Where no type is given, they follow the activations, with e5m2 for e4m3.
    Gradients,           ///< Of parameters.
    OptimizerState,
    MatmulInput, ///< E4M3 stands for fp8: e4m3 for what flows forward, and e5m2 for gradients.
    Accumulation,
};

inline constexpr std::array all_aspects{Aspect::Parameters,  Aspect::Activations,    Aspect::ActivationGradients,
                                        Aspect::Gradients,   Aspect::OptimizerState, Aspect::MatmulInput,
                                        Aspect::Accumulation};

constexpr bool is_storage(Aspect aspect) {
    return aspect < Aspect::MatmulInput;
}

/// Its key in a policy file: "optimizer_state".
std::string_view name_of(Aspect aspect);
/// The types that it can have, widest first. Of the parameters, only frozen matrices take a block format.
std::vector<DType> types_for(Aspect aspect);
/// How a policy file spells one of those.
std::string_view name_of(DType dtype, Aspect aspect);

/// What a rule's `op` can be.
std::vector<std::string_view> op_kinds();

using Choices = std::map<Aspect, DType>;

/// Inclusive.
struct LayerRange {
    Index first = 0;
    std::optional<Index> last; ///< Empty for the model's last.

    bool operator==(const LayerRange&) const = default;
};

/// "3", "0-5" or "6-".
std::string to_string(const LayerRange& range);
std::optional<LayerRange> parse_layer_range(std::string_view text);

/// Where in a model a tensor or a product stands.
struct Place {
    std::string module;
    std::string_view kind; ///< Of the op that computes it, or for a parameter the op that reads it.

    /// The first number in the module's path.
    [[nodiscard]] std::optional<Index> layer() const;
    /// The path up to that number: "transformer.h.3". Empty outside the layers.
    [[nodiscard]] std::string layer_path() const;
};

/// Types for the places that meet all of its conditions. An empty condition is always met.
struct Rule {
    static constexpr std::size_t longest_glob = 256;

    /// Matches any run of whole components of the module's path. `*` stands for any text and `?` for one character.
    std::string module;
    std::optional<LayerRange> layers;
    std::string op;
    Choices choices;

    [[nodiscard]] bool matches(const Place& place) const;
    /// "module mlp, layers 0-3"
    [[nodiscard]] std::string conditions() const;

    bool operator==(const Rule&) const = default;
};

/// Which type each tensor is stored in, and each product computed in. An empty policy is all fp32.
struct Policy {
    Choices defaults;
    std::vector<Rule> rules;           ///< Where several match, the last wins.
    std::map<std::string, DType> pins; ///< By tensor name. They win over every rule.

    bool masters = true; ///< Whether the optimizer works on an fp32 copy of each narrow parameter.
    /// Whether the narrow copy is kept too, or cast from the master for each micro-batch that reads it.
    bool keeps_low_precision_copies = true;
    bool stochastic = false; ///< How the optimizer rounds what it stores in 16 bits.
    std::optional<ops::LossScaling> loss_scaling;
    bool exact_block_products = false; ///< If not, a weight in blocks may be multiplied as integers.

    std::string notes; ///< Any JSON. It is kept, and means nothing to Vernier.

    [[nodiscard]] bool names_blocks() const;

    bool operator==(const Policy&) const = default;
};

/// Every class of tensor in `storage`, and every product in `input`.
Choices uniform_choices(DType storage, DType input);

} // namespace vernier
