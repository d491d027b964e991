#pragma once

#include "engine/io/json.h"

#include <optional>
#include <unordered_map>

namespace vernier {

using TokenId = std::int32_t;

/// Byte-pair encoding: a vocabulary, and the ranked merges that build its tokens from characters.
class Bpe {
public:
    /// From a tokenizer's "model".
    explicit Bpe(const JsonView& spec);

    [[nodiscard]] std::vector<TokenId> encode(std::string_view word) const;
    [[nodiscard]] const std::unordered_map<std::string, TokenId>& vocabulary() const { return ids_; }

private:
    struct Merge {
        Index rank;
        TokenId result;
    };

    void add_merge(const JsonView& spec, Index rank);
    [[nodiscard]] std::optional<TokenId> find(std::string_view token) const;
    [[nodiscard]] const Merge* find_merge(TokenId left, TokenId right) const;
    [[nodiscard]] bool append_bytes(std::string_view character, std::vector<TokenId>& symbols) const;
    [[nodiscard]] std::vector<TokenId> characters_of(std::string_view word) const;
    [[nodiscard]] std::vector<TokenId> merged(std::vector<TokenId> symbols) const;

    std::unordered_map<std::string, TokenId> ids_;
    std::unordered_map<std::uint64_t, Merge> merges_; ///< By the pair of ids.
    std::optional<TokenId> unknown_;
    bool fuse_unknown_;
    bool byte_fallback_;
    bool ignore_merges_;
};

TokenId read_token_id(const JsonView& id);

} // namespace vernier
