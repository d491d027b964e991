#pragma once

#include "engine/data/records/layout.h"
#include "engine/text/chat/encoder.h"

namespace vernier {

/// What turning a file into tokens needs. Many threads may share it.
struct Tokenizing {
    const Layout* layout;
    const Encoder* encoder;           ///< Null if the layout needs no tokenizer.
    Index vocabulary_size;            ///< The rows of the model's embedding.
    RowForm form = RowForm::Examples; ///< As examples, preferences give only their good answers.
    Index cut_at = 0;                 ///< If above 0, where a preference's sequences are truncated.
};

struct EncodedRecord {
    Encoded row;
    bool has_empty_answer = false; ///< Or is an empty text. It teaches a model to stop at once.
    bool is_undesirable = false;   ///< By its label. As an example, it then has no row.
    Encoded rejected;              ///< Of a pair, whose `row` is the chosen sequence.
};

/// Throws an Error that starts with the record's place, if it is bad.
EncodedRecord encode_record(const RawRecord& record, const Tokenizing& how);

/// A record of a multiple-choice question.
struct EncodedChoices {
    std::string answer; ///< The record's own, which says which is right.
    std::vector<std::string> choices;
    std::vector<Encoded> rows; ///< The record with each as its answer.
};

/// `columns` is one that has a list of the choices, or one for each. Throws an Error as encode_record() does.
EncodedChoices encode_choices(const RawRecord& record, const Tokenizing& how, std::span<const std::string> columns);

/// Throws an Error for the first id that the model has no embedding for. `first` is the position of ids[0].
void require_embeddings(std::span<const TokenId> ids, Index vocabulary_size, Index first = 0);

} // namespace vernier
