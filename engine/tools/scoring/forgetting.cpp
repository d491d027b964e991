#include "engine/tools/scoring/forgetting.h"

#include "engine/models/language_model.h"
#include "engine/tools/generation/token_picker.h"

#include <Eigen/Core>

#include <algorithm>
#include <array>
#include <numeric>

namespace vernier {

ForgettingGauge::ForgettingGauge(const std::string& general, const Workload& base, Monitor& monitor)
    : length_(std::min(most_tokens, language_model(*base.model).config().context_length)),
      seed_(base.config.seed),
      is_written_by_base_(general.empty()) {
    constexpr std::array openings{"The history of",
                                  "In order to cook",
                                  "She opened the door and",
                                  "Scientists have found that",
                                  "The city council",
                                  "One way to solve",
                                  "My favourite",
                                  "def main(",
                                  "The law requires",
                                  "Doctors recommend",
                                  "Last summer we",
                                  "The match ended",
                                  "Prices rose because",
                                  "Dear friend,",
                                  "A good teacher",
                                  "The river flows"};
    if (is_written_by_base_) {
        const Encoder encoder(base.model->files(), {}, monitor);
        for (const char* opening : openings) {
            std::vector<TokenId> ids = encoder.tokenizer().encode(opening, monitor);
            ids.resize(std::clamp<Index>(std::ssize(ids), 1, ceil_div(length_, 2)));
            require_embeddings(ids, language_model(*base.model).config().vocabulary_size);
            passages_.push_back({ids, std::ssize(ids)});
        }
        return;
    }
    const RunOptions reading{.data = general, .seq = length_, .truncate = true};
    QuietMonitor quiet(monitor); // Only the starts of a few rows are read, so what is left out is of no account.
    const RunData data =
        read_run_data(data_config(reading, language_model(*base.model).config()), base.model->files(), quiet);
    const Index count = std::min(data.rows.size(), most_passages);
    for (Index i = 0; i < count; ++i) {
        if (const Row row = data.rows[i * data.rows.size() / count]; row.ids.size() > 1) {
            passages_.push_back({{row.ids.begin(), row.ids.end()}});
        }
    }
}

void ForgettingGauge::record(Batcher& base) {
    constexpr Index most_kept = 256;
    std::vector<TokenId> order;
    const auto keep = [&](Passage& passage, std::span<const float> logits) -> std::optional<TokenId> {
        order.resize(logits.size());
        std::iota(order.begin(), order.end(), 0);
        const Index kept = std::min(most_kept, std::ssize(order));
        std::ranges::partial_sort(order, order.begin() + kept, std::greater{}, [&](TokenId id) { return logits[id]; });
        const double normalizer = log_normalizer(logits);
        std::ranges::transform(std::span(order).first(kept), std::back_inserter(passage.predictions.emplace_back()),
                               [&](TokenId id) { return Likely{id, logits[id] - normalizer}; });
        const Index next = passage.opening + std::ssize(passage.predictions) - 1;
        if (is_written_by_base_) {
            TokenPicker picker({.temperature = 1, .top_k = kept, .seed = seed_}, std::ssize(logits));
            passage.ids.push_back(picker.pick(logits, (&passage - passages_.data()) * length_ + next));
        }
        return next + 1 < (is_written_by_base_ ? length_ : std::ssize(passage.ids)) ? std::optional(passage.ids[next])
                                                                                    : std::nullopt;
    };
    base.run(std::ssize(passages_), [&](Index i) {
        Passage& passage = passages_[i];
        return Sequence{{passage.ids.begin(), passage.ids.begin() + passage.opening},
                        std::bind_front(keep, std::ref(passage))};
    });
}

double ForgettingGauge::divergence(Batcher& tuned) const {
    double sum = 0;
    const auto compare = [&](const std::vector<Likely>& likeliest, std::span<const float> logits) {
        constexpr double negligible = 1e-12;
        const double normalizer = log_normalizer(logits);
        double rest = 1;
        double tuned_rest = 1;
        for (const auto& [id, log_probability] : likeliest) {
            sum += std::exp(log_probability) * (log_probability - logits[id] + normalizer);
            rest -= std::exp(log_probability);
            tuned_rest -= std::exp(logits[id] - normalizer);
        }
        sum += rest > negligible ? rest * std::log(rest / std::max(tuned_rest, negligible)) : 0;
    };
    tuned.run(std::ssize(passages_), [&](Index i) {
        const Passage& passage = passages_[i];
        return Sequence{{passage.ids.begin(), passage.ids.begin() + passage.opening},
                        [&, place = std::size_t{0}](std::span<const float> logits) mutable {
                            compare(passage.predictions[place++], logits);
                            return place < passage.predictions.size()
                                       ? std::optional(passage.ids[passage.opening + place - 1])
                                       : std::nullopt;
                        }};
    });
    return std::max(sum, 0.0) / static_cast<double>(std::max<Index>(tokens(), 1));
}

Index ForgettingGauge::tokens() const {
    return std::accumulate(passages_.begin(), passages_.end(), Index{0},
                           [](Index sum, const Passage& passage) { return sum + std::ssize(passage.predictions); });
}

double log_normalizer(std::span<const float> logits) {
    const Eigen::Map<const Eigen::ArrayXf> values(logits.data(), std::ssize(logits));
    const double peak = values.maxCoeff();
    return peak + std::log((values.cast<double>() - peak).exp().sum());
}

} // namespace vernier
