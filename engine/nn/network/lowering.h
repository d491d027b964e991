#pragma once

#include "engine/data/examples.h"
#include "engine/graph/purpose.h"
#include "engine/nn/network/layer_kind.h"

namespace vernier::network {

struct LoweringOptions {
    Purpose purpose = Purpose::Train;
    Index batch = 1;
    std::optional<double> dropout; ///< In place of each of the network's rates.
};

/// The forward graph. It has every weight, and of the rest only what the purpose needs. Throws an Error if the network
/// has no loss to train or evaluate, or no output to predict.
Graph lower(const ShapedNetwork& shaped, const LoweringOptions& options);

/// In the graph's order.
std::vector<ParameterSpec> parameters_of(const ShapedNetwork& shaped);
/// The data that it reads for a purpose. Training's includes that of its validation loss.
Schema schema_of(const ShapedNetwork& shaped, Purpose purpose);

/// What a layer kind builds its ops with, for one step after another.
class Lowering {
public:
    Lowering(const ShapedNetwork& shaped, const LoweringOptions& options);

    [[nodiscard]] Graph finish() { return builder_.finish(); }

    [[nodiscard]] Builder& builder() { return builder_; }
    [[nodiscard]] const LoweringOptions& options() const { return options_; }
    [[nodiscard]] const Step& step() const { return shaped_->network[at_]; }
    [[nodiscard]] bool is_loss() const { return shaped_->network.loss() == at_; }

    [[nodiscard]] const Form& form() const { return shaped_->forms[at_]; }
    [[nodiscard]] const Form& form(Index operand) const { return shaped_->forms[step().operands[operand]]; }
    [[nodiscard]] Shape shape() const { return form().shape(options_.batch); }
    [[nodiscard]] Shape shape(Index operand) const { return form(operand).shape(options_.batch); }
    [[nodiscard]] const Lowered& lowered(Index operand) const { return values_[step().operands[operand]]; }
    [[nodiscard]] Tensor operand(Index operand) { return tensor_of(step().operands[operand]); }

    /// An input that the host fills, made on first use.
    Tensor fed(const std::string& name, const TensorType& type, Meaning::Kind kind = Meaning::Data);
    /// Integers that count along the last axis.
    Tensor counting(const Shape& shape);
    Index next_dropout_site() { return dropout_sites_++; }

private:
    Tensor tensor_of(Index step);
    void move_to(Index step);
    void name_result(Index first_new);
    void add_loss(Index step);
    void add_update(Index state, Index next);

    const ShapedNetwork* shaped_;
    LoweringOptions options_;
    Builder builder_;
    std::vector<Lowered> values_;
    Index at_ = 0;
    Index dropout_sites_ = 0;
};

} // namespace vernier::network
