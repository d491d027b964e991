#pragma once

#include "engine/core/random.h"
#include "engine/text/tokenizer/bpe.h"

namespace vernier {

/// Applied in this order, as transformers does.
struct Sampling {
    double temperature = 0; ///< 0 takes the likeliest token.
    Index top_k = 0;        ///< 0 for all.
    double top_p = 1;
    Index seed = 0;
    double min_p = 0;
    double repetition_penalty = 1; ///< It comes before all the others.
};

/// Chooses each next token. Once it is made, it allocates nothing.
class TokenPicker {
public:
    TokenPicker(const Sampling& sampling, Index vocabulary_size, std::span<const TokenId> prompt = {});

    /// The logits are finite. The choice depends only on them, the tokens so far, the seed and `step`. Of equals, the
    /// lowest id ranks first.
    [[nodiscard]] TokenId pick(std::span<const float> logits, Index step);

private:
    struct Candidate {
        float weight; ///< At first its logit.
        TokenId id;
    };

    [[nodiscard]] std::span<const float> penalized(std::span<const float> logits);
    [[nodiscard]] TokenId draw(std::span<const float> logits, Index step);
    [[nodiscard]] std::span<Candidate> top_k(std::span<const float> logits);
    [[nodiscard]] std::span<Candidate> top_p(std::span<Candidate> candidates) const;
    [[nodiscard]] static double total_weight(std::span<const Candidate> candidates);

    Sampling sampling_;
    RandomKey key_;
    std::vector<Candidate> candidates_;
    std::vector<bool> was_seen_;
    std::vector<float> penalized_;
};

} // namespace vernier
