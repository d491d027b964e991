#include "engine/tools/generation/token_picker.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace vernier {
namespace {

constexpr auto likelier = [](const auto& a, const auto& b) {
    return a.weight != b.weight ? a.weight > b.weight : a.id < b.id;
};
constexpr auto less_likely = [](const auto& a, const auto& b) { return likelier(b, a); };

} // namespace

TokenPicker::TokenPicker(const Sampling& sampling, Index vocabulary_size, std::span<const TokenId> prompt)
    : sampling_(sampling),
      key_(RandomKey(sampling.seed).child("tokens")),
      candidates_(vocabulary_size),
      was_seen_(vocabulary_size),
      penalized_(sampling.repetition_penalty == 1 ? 0 : vocabulary_size) {
    for (const TokenId id : prompt) {
        was_seen_[id] = true;
    }
}

TokenId TokenPicker::pick(std::span<const float> logits, Index step) {
    const TokenId id = draw(penalized_.empty() ? logits : penalized(logits), step);
    was_seen_[id] = true;
    return id;
}

std::span<const float> TokenPicker::penalized(std::span<const float> logits) {
    const auto penalty = static_cast<float>(sampling_.repetition_penalty);
    for (std::size_t id = 0; id < logits.size(); ++id) {
        const float lowered = logits[id] < 0 ? logits[id] * penalty : logits[id] / penalty;
        penalized_[id] = was_seen_[id] ? lowered : logits[id];
    }
    return penalized_;
}

TokenId TokenPicker::draw(std::span<const float> logits, Index step) {
    const auto peak = std::ranges::max_element(logits);
    if (sampling_.temperature == 0) {
        return static_cast<TokenId>(peak - logits.begin());
    }
    std::span<Candidate> candidates = top_k(logits);
    for (Candidate& each : candidates) {
        each.weight = static_cast<float>(std::exp((each.weight - *peak) / sampling_.temperature));
    }
    candidates = top_p(candidates);
    // The likeliest has the weight 1.
    const auto rare =
        std::ranges::remove_if(candidates, [&](const Candidate& each) { return each.weight < sampling_.min_p; });
    candidates = {candidates.begin(), rare.begin()};
    const double drawn = key_.uniform(step) * total_weight(candidates);
    double reached = 0;
    for (const Candidate& each : candidates) {
        reached += each.weight;
        if (reached >= drawn) {
            return each.id;
        }
    }
    internal_fault("a draw lies within the total weight");
}

std::span<TokenPicker::Candidate> TokenPicker::top_k(std::span<const float> logits) {
    for (std::size_t id = 0; id < logits.size(); ++id) {
        candidates_[id] = {logits[id], static_cast<TokenId>(id)};
    }
    if (sampling_.top_k == 0 || sampling_.top_k >= std::ssize(candidates_)) {
        return candidates_;
    }
    std::ranges::partial_sort(candidates_, candidates_.begin() + sampling_.top_k, likelier);
    return std::span(candidates_).first(sampling_.top_k);
}

/// A few tokens usually hold the weight, so they are taken from a heap and the rest are never sorted.
std::span<TokenPicker::Candidate> TokenPicker::top_p(std::span<Candidate> candidates) const {
    if (sampling_.top_p == 1) {
        return candidates;
    }
    double wanted = sampling_.top_p * total_weight(candidates);
    std::ranges::make_heap(candidates, less_likely);
    auto kept = candidates.end();
    do {
        std::pop_heap(candidates.begin(), kept--, less_likely);
        wanted -= kept->weight;
    } while (wanted > 0 && kept != candidates.begin());
    return {kept, candidates.end()};
}

double TokenPicker::total_weight(std::span<const Candidate> candidates) {
    return std::accumulate(candidates.begin(), candidates.end(), 0.0,
                           [](double sum, const Candidate& each) { return sum + each.weight; });
}

} // namespace vernier
