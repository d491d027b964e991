#pragma once

#include "engine/nn/decoder.h"
#include "engine/planner/objective.h"

namespace vernier::objectives {

/// The base of the objectives that learn from each target by itself, which need only add their loss.
class NextToken : public Objective {
public:
    explicit NextToken(const ObjectiveSetup& setup) : model_(&setup.model.config()) {}

    [[nodiscard]] Graph build(Purpose purpose, const BatchShape& shape, std::optional<double> dropout) const override;
    /// Lays out the rows' tokens as a Decoder reads them, with each label as the target of the token before it.
    Counts collate(const MicroBatch& batch, const BatchShape& shape, const Ports& inputs) const override;

protected:
    /// Summed over the targets. It is built from the decoder's hidden_states(), logits() and targets().
    [[nodiscard]] virtual Tensor loss(Decoder& decoder) const = 0;

private:
    const DecoderConfig* model_;
};

} // namespace vernier::objectives
