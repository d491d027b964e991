#pragma once

#include "engine/formats/json.h"

#include <functional>
#include <optional>
#include <unordered_map>
#include <unordered_set>

namespace vernier {

using TokenId = std::int32_t;

/// Lets a map of strings be searched by a view, with no copy.
struct TextHash : std::hash<std::string_view> {
    using is_transparent = void; // NOLINT(readability-identifier-naming)
};
template <class T>
using TextMap = std::unordered_map<std::string, T, TextHash, std::equal_to<>>;

/// Byte-pair encoding: a vocabulary, and the ranked merges that build its tokens from characters.
class Bpe {
public:
    /// From a tokenizer's "model".
    explicit Bpe(const JsonView& spec);

    /// Appends to `ids`.
    void encode(std::string_view word, std::vector<TokenId>& ids) const;
    /// Cuts a word wherever no merge can reach across, so the parts give the ids of the whole.
    void for_each_part(std::string_view word, const std::function<void(std::string_view)>& visit) const;
    [[nodiscard]] std::optional<TokenId> find(std::string_view token) const;
    [[nodiscard]] const TextMap<TokenId>& vocabulary() const { return ids_; }

private:
    struct Merge {
        Index rank;
        TokenId result;
    };

    void add_merge(const JsonView& spec, Index rank);
    [[nodiscard]] std::optional<TokenId> find_character(std::string_view character) const;
    [[nodiscard]] const Merge* find_merge(TokenId left, TokenId right) const;
    [[nodiscard]] bool append_bytes(std::string_view character, std::vector<TokenId>& symbols) const;
    void append_characters(std::string_view word, std::vector<TokenId>& symbols) const;
    /// These two merge in place, and return how many symbols are left.
    [[nodiscard]] std::size_t merge_few(std::span<TokenId> symbols) const;
    [[nodiscard]] std::size_t merge_many(std::span<TokenId> symbols) const;

    TextMap<TokenId> ids_;
    std::vector<std::optional<TokenId>> short_characters_; ///< By code point, for those of one or two bytes.
    std::unordered_map<std::uint64_t, Merge> merges_;      ///< By the pair of ids.
    std::unordered_set<std::uint64_t> joints_;             ///< The pairs of characters that meet in some merge.
    std::optional<TokenId> unknown_;
    bool fuse_unknown_;
    bool byte_fallback_;
    bool ignore_merges_;
};

TokenId read_token_id(const JsonView& id);

} // namespace vernier
