#pragma once

#include "engine/text/chat/dialect.h"

namespace vernier {

/// Templates pass over what they do not know, and rewrite what they do. So to see what becomes of each piece of a
/// conversation, a copy is rendered in which every piece carries a number.
class Tracer {
public:
    struct Piece {
        enum class Kind : std::uint8_t { Content, Reasoning, Call, Result, Tool };

        Kind kind;
        Index message;           ///< -1 for a tool.
        std::vector<Index> seen; ///< The offsets at which the rendering has it.
    };

    Tracer(Conversation conversation, const ChatDialect& dialect);

    [[nodiscard]] const Conversation& numbered() const { return conversation_; }
    /// In a rendering of numbered(). A text is two pieces, its start and its end, since a template may cut it.
    [[nodiscard]] std::vector<Piece> find_in(std::string_view rendering) const;

private:
    [[nodiscard]] std::string number(Piece::Kind kind, Index message);
    void number_message(Index index, const ChatDialect& dialect);
    void number_value(OrderedJson& value, Piece::Kind kind, Index message);

    Conversation conversation_;
    std::vector<Piece> pieces_;
};

} // namespace vernier
