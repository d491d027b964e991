#pragma once

#include "engine/core/monitor.h"
#include "engine/io/tokenizer/added_tokens.h"
#include "engine/io/tokenizer/normalizer.h"
#include "engine/io/tokenizer/pre_tokenizer.h"

namespace vernier {

/// A BPE tokenizer.json, giving the ids that the tokenizers library gives.
class Tokenizer {
public:
    /// A step that Vernier does not implement is refused by name.
    Tokenizer(const JsonView& spec, Monitor& monitor);
    static Tokenizer load(const fs::path& path, Monitor& monitor);

    /// With the special tokens that the post-processor adds. Throws an Error unless `text` is UTF-8.
    [[nodiscard]] std::vector<TokenId> encode(std::string_view text, Monitor& monitor) const;
    /// As the vocabulary spells it. Empty for an id that has no token.
    [[nodiscard]] std::string_view spelling(TokenId id) const;

private:
    void read_added_token(const JsonView& spec);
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
};

} // namespace vernier
