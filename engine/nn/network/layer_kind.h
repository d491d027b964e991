#pragma once

#include "engine/core/error.h"
#include "engine/graph/builder.h"
#include "engine/graph/parameter_spec.h"
#include "engine/nn/network/shapes.h"

namespace vernier::network {

class Inference;
class Lowering;

/// A number stays one for as long as it can, so that it ends up inside a formula.
using Lowered = std::variant<double, Tensor>;

struct Attribute {
    enum class Kind : std::uint8_t { Text, Number, Whole };

    std::string_view key;
    Kind kind = Kind::Text;
    double least = -3e38;
    double most = 3e38;
};

/// All that is known of one kind of step: what it takes, how its shapes go together, and which ops compute it.
struct LayerKind {
    struct Operands {
        /// A letter for each: f for floats, i for integers, a for either. The last goes for any further ones.
        std::string_view kinds;
        Index least = std::ssize(kinds);
        Index most = least;
    };

    std::string_view name;
    Operands operands;
    std::vector<Attribute> attributes;
    void (*infer)(Inference&);
    Lowered (*lower)(Lowering&);
};

/// Throws an Error if there is none.
const LayerKind& find_layer_kind(std::string_view name);

// One for each file of layer kinds.
std::vector<LayerKind> einsum_layer_kinds();
std::vector<LayerKind> dense_layer_kinds();
std::vector<LayerKind> layout_layer_kinds();
std::vector<LayerKind> pointwise_layer_kinds();
std::vector<LayerKind> source_layer_kinds();

inline bool is_weight(const Step& step) {
    return step.layer_kind == "parameter" || step.layer_kind == "state";
}

/// Of a step that is a weight. A scalar is stored with the shape [1].
ParameterSpec spec_of(const Step& step, const Form& form);

} // namespace vernier::network
