#pragma once

#include "engine/data/records/fields.h"

namespace vernier {

/// The text of a turn, with a record's values in place of each {column}. In one that is a JSON object or array, values
/// are escaped, or quoted where they stand alone. In any other, \n and \t are a line break and a tab.
class TurnTemplate {
public:
    TurnTemplate() = default;
    /// Throws an Error, which starts with `flag`, if the text is meant as JSON but is none.
    TurnTemplate(std::string text, std::string_view flag);

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] std::vector<std::string> columns() const;
    /// Throws an Error that starts with the record's place, if it lacks a column.
    [[nodiscard]] std::string fill(const Fields& record) const;

private:
    struct Piece {
        std::string before;
        std::string column;     ///< Empty for the last.
        bool is_quoted = false; ///< It is inside a string of JSON.
    };

    std::string text_;
    std::vector<Piece> pieces_;
    bool is_json_ = false;
};

} // namespace vernier
