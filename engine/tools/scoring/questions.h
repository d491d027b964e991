#pragma once

#include "engine/planner/resolve.h"
#include "engine/text/tokenizer/detokenizer.h"

namespace vernier {

struct Question {
    struct Choice {
        std::string text;
        std::vector<TokenId> prompt; ///< Its last token may depend on how the choice begins.
        std::vector<TokenId> ids;    ///< With the stop token.
    };

    Index row = 0;
    std::vector<TokenId> prompt;
    std::vector<TokenId> expected; ///< With its stop token.
    std::vector<Choice> choices;
    std::size_t right = 0; ///< Among those.
};

/// Of each row that has a prompt and an answer. Throws an Error if none has.
std::vector<Question> questions_in(RowList& rows, const std::string& source, Monitor& monitor);
/// Those of the rows that a run held out. Throws an Error if its data has changed.
std::vector<Question> held_out_questions(const fs::path& run, Monitor& monitor);
/// From the options' data. A record's own answer names the right choice by its text, letter or number.
std::vector<Question> multiple_choice_questions(const RunOptions& options, Model& model, Monitor& monitor);

} // namespace vernier
