#pragma once

#include "engine/tools/generation/batcher.h"

namespace vernier {

/// Measures how far a model's predictions on general text are from its base's. The two are never in memory together:
/// it keeps the base's likeliest tokens at each place, and counts all others as one. That can only lower the result.
class ForgettingGauge {
public:
    static constexpr Index most_tokens = 64; ///< Of a passage.
    static constexpr Index most_passages = 16;

    /// With passages from a file, or if `general` is empty with openings for the base to continue.
    ForgettingGauge(const std::string& general, const Workload& base, Monitor& monitor);

    void record(Batcher& base);
    /// KL(base, tuned), in nats a token.
    [[nodiscard]] double divergence(Batcher& tuned) const;
    [[nodiscard]] Index tokens() const;

private:
    struct Likely {
        TokenId id;
        double log_probability;
    };

    struct Passage {
        std::vector<TokenId> ids;
        Index opening = 1; ///< The tokens before the first that is predicted.
        std::vector<std::vector<Likely>> predictions;
    };

    Index length_;
    Index seed_;
    bool is_written_by_base_;
    std::vector<Passage> passages_;
};

/// What is subtracted from logits to make them the logarithms of probabilities.
double log_normalizer(std::span<const float> logits);

} // namespace vernier
