#pragma once

#include "engine/core/index.h"
#include "engine/formats/json.h"
#include "engine/formats/report/document.h"

#include <map>
#include <optional>

namespace vernier {

/// What a model made of one question.
struct Answer {
    std::string text;
    bool was_cut = false; ///< By the limit on new tokens.
    // Of multiple choice.
    std::vector<double> log_likelihoods;
    std::string by_mean; ///< The choice whose tokens are likeliest on average.
};

struct Prediction {
    Index row = 0; ///< Of the data, from 1.
    std::string prompt;
    std::string expected;
    Answer answer;
    std::optional<Answer> base;
};

/// All measured.
struct Scoring {
    bool is_multiple_choice = false;
    std::vector<Prediction> predictions;
    /// From the base on general text, in nats a token.
    std::optional<double> divergence;
    Index divergence_tokens = 0;
    Index max_new = 0;
    double seconds = 0; ///< That the model took to answer, without its base.
    bool emulated = false;
};

struct Share {
    Index right = 0;
    Index total = 0;

    [[nodiscard]] double value() const { return static_cast<double>(right) / static_cast<double>(total); }
    /// Wilson's, at 95%.
    [[nodiscard]] std::pair<double, double> interval() const;
};

/// Those with more right fields than the base has, or with fewer.
std::vector<const Prediction*> changed_rows(const Scoring& scoring, bool for_better);
Json scoring_summary(const Scoring& scoring);
/// The scores come first, and then a section for each confusion matrix and for the rows that changed.
std::vector<report::Section> scoring_sections(const Scoring& scoring);
/// JSONL.
std::string predictions_text(const Scoring& scoring);

} // namespace vernier
