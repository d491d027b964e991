#pragma once

#include "engine/formats/json.h"
#include "engine/text/tokenizer/bpe.h"

#include <functional>
#include <optional>
#include <span>

namespace vernier {

inline constexpr std::string_view replacement_character = "\xEF\xBF\xBD";

/// Turns tokens, as the vocabulary spells them, into pieces of text.
using TokenDecoder = std::function<std::vector<std::string>(std::vector<std::string>)>;

/// From a tokenizer's "decoder", which may be null. An unknown type is refused by name.
TokenDecoder read_token_decoder(const JsonView& spec);

/// The byte that a token like "<0x0A>" stands for.
std::optional<char> fallback_byte(std::string_view token);

/// The way back from ids to text, as the tokenizers library takes it. It is apart from Tokenizer, so that a decoder
/// that Vernier lacks keeps nobody from training, and so that generating need not hold the merges.
class Detokenizer {
public:
    /// From a whole tokenizer.json.
    explicit Detokenizer(const JsonView& spec);

    /// Special tokens, and ids that have no token, are left out. Bytes that are no character become U+FFFD.
    [[nodiscard]] std::string decode(std::span<const TokenId> ids) const;

    /// As the vocabulary spells it. Empty for an id that decode() leaves out.
    [[nodiscard]] std::string_view spelling(TokenId id) const;

private:
    TokenDecoder decode_;
    std::unordered_map<TokenId, std::string> spellings_;
};

/// Decodes ids as they come. It holds text back while a later id could change it, so each piece is whole characters.
class TextStream {
public:
    /// The text goes on from that of `prompt`, so its first word keeps its space. The detokenizer must outlive it.
    TextStream(const Detokenizer& detokenizer, std::span<const TokenId> prompt);

    [[nodiscard]] std::string add(TokenId id);
    /// What was held back.
    [[nodiscard]] std::string flush();

private:
    [[nodiscard]] std::string pending_text() const;

    const Detokenizer* detokenizer_;
    /// The last ids to be given out, which are there because a text's start is decoded otherwise; then those held back.
    std::vector<TokenId> ids_;
    std::size_t given_ = 0;
};

} // namespace vernier
