#include "engine/ops/cross_entropy.h"
#include "engine/train/objectives/next_token.h"

namespace vernier::objectives {
namespace {

/// Supervised fine-tuning: the cross-entropy of each target.
class Sft final : public NextToken {
public:
    using NextToken::NextToken;

private:
    [[nodiscard]] Tensor loss(Decoder& decoder) const override {
        const Tensor logits = decoder.logits(decoder.hidden_states());
        return ops::cross_entropy(logits, decoder.targets(), decoder.config().logit_softcap);
    }
};

} // namespace

extern const ObjectiveKind sft{"sft", make_objective<Sft>};

} // namespace vernier::objectives
