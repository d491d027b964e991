#pragma once

#include "engine/core/monitor.h"
#include "engine/text/tokenizer/added_tokens.h"
#include "engine/text/tokenizer/normalizer.h"
#include "engine/text/tokenizer/pre_tokenizer.h"

namespace vernier {

/// A BPE tokenizer.json, giving the ids that the tokenizers library gives. Many threads may use one at once.
class Tokenizer {
public:
    /// A step that Vernier does not implement is refused by name.
    Tokenizer(const JsonView& spec, Monitor& monitor);
    static Tokenizer load(const fs::path& path, Monitor& monitor);

    /// With the special tokens that the post-processor adds. Throws an Error unless `text` is UTF-8.
    [[nodiscard]] std::vector<TokenId> encode(std::string_view text, Monitor& monitor) const;

    /// Appends the ids of one part of a text, with no prefix() or suffix(). Throws an Error unless it is UTF-8.
    void encode_part(std::string_view text, bool is_first, std::vector<TokenId>& ids) const;
    /// The last offset at which `text` is known to be fit to cut: the parts give the ids of the whole, whatever
    /// follows. It is never within a few dozen words of either end. The text may stop in the middle of a character.
    [[nodiscard]] std::optional<Index> last_safe_cut(std::string_view text) const;
    /// What the post-processor adds.
    [[nodiscard]] std::span<const TokenId> prefix() const { return prefix_; }
    [[nodiscard]] std::span<const TokenId> suffix() const { return suffix_; }

    /// A whole text's ids, with no prefix() or suffix(). Each of the ascending byte offsets in `marks` is replaced by
    /// the number of ids that the text before it shares with the whole.
    [[nodiscard]] std::vector<TokenId> encode_marked(std::string_view text, std::span<Index> marks) const;

    /// As the vocabulary spells it. Empty for an id that has no token.
    [[nodiscard]] std::string_view spelling(TokenId id) const;
    /// The id that is spelled so.
    [[nodiscard]] std::optional<TokenId> find(std::string_view token) const;
    [[nodiscard]] bool is_added(TokenId id) const { return find_added(spelling(id)) == id; }

private:
    /// Where a text lies in the whole input.
    enum class Start : std::uint8_t { First, AfterToken, MidPiece };
    /// Takes what BPE is to merge, and the added tokens in between.
    struct Sink {
        std::function<void(std::string_view)> on_word;
        std::function<void(TokenId)> on_token;
    };
    class IdWriter;

    void split(std::string_view text, Start start, const Sink& sink) const;
    void split_piece(std::string_view piece, Start start, const Sink& sink) const;
    [[nodiscard]] bool is_safe_cut(std::string_view context, std::size_t cut) const;
    [[nodiscard]] std::optional<TokenId> find_added(std::string_view token) const;

    void read_added_tokens(const std::vector<JsonView>& specs, bool has_normalizer);
    void read_post_processor(const JsonView& spec);
    void read_template(const JsonView& spec);

    Bpe model_;
    Normalizer normalize_;
    PreTokenizer pre_tokenize_;
    AddedTokens raw_tokens_;        ///< Matched before normalisation.
    AddedTokens normalized_tokens_; ///< Matched after it.
    std::vector<TokenId> prefix_;
    std::vector<TokenId> suffix_;
    std::unordered_map<TokenId, std::string> spellings_;
    TextMap<TokenId> added_ids_;
};

} // namespace vernier
