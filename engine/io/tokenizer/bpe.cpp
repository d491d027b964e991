#include "engine/io/tokenizer/bpe.h"

#include "engine/core/strings.h"
#include "engine/io/text.h"

#include <queue>

#include <algorithm>

namespace vernier {
namespace {

std::uint64_t pair_key(TokenId left, TokenId right) {
    return static_cast<std::uint64_t>(left) << 32U | static_cast<std::uint32_t>(right);
}

void refuse_variants(const JsonView& spec) {
    if (spec["type"].text_or("BPE") != "BPE") { // GPT-2's own file names no type.
        throw spec["type"].unexpected("BPE");
    }
    if (spec["dropout"] && spec["dropout"].number() != 0) {
        throw spec["dropout"].error("BPE dropout is not supported");
    }
    for (const char* affix : {"continuing_subword_prefix", "end_of_word_suffix"}) {
        if (!spec[affix].text_or("").empty()) {
            throw spec[affix].error("word affixes are not supported");
        }
    }
}

/// A merge is ["a", "b"], or "a b" in older files.
std::pair<std::string, std::string> parts_of(const JsonView& merge) {
    if (merge.is_text() && std::ranges::count(merge.text(), ' ') == 1) {
        const std::size_t space = merge.text().find(' ');
        return {merge.text().substr(0, space), merge.text().substr(space + 1)};
    }
    if (const std::vector<JsonView> pair = merge.is_array() ? merge.items() : std::vector<JsonView>{};
        pair.size() == 2) {
        return {pair[0].text(), pair[1].text()};
    }
    throw merge.unexpected("a merge of two tokens");
}

} // namespace

TokenId read_token_id(const JsonView& id) {
    return static_cast<TokenId>(id.integer(0, std::numeric_limits<TokenId>::max()));
}

Bpe::Bpe(const JsonView& spec)
    : fuse_unknown_(spec["fuse_unk"].boolean_or(false)),
      byte_fallback_(spec["byte_fallback"].boolean_or(false)),
      ignore_merges_(spec["ignore_merges"].boolean_or(false)) {
    refuse_variants(spec);
    for (const auto& [token, id] : spec["vocab"].members()) {
        ids_.emplace(token, read_token_id(id));
    }
    Index rank = 0;
    for (const JsonView& merge : spec["merges"].items()) {
        if (!merge.is_text() || !merge.text().starts_with("#version")) {
            add_merge(merge, rank++);
        }
    }
    if (const JsonView unknown = spec["unk_token"]) {
        unknown_ = find(unknown.text());
        if (!unknown_) {
            throw unknown.unexpected("a token of the vocabulary");
        }
    }
}

void Bpe::add_merge(const JsonView& spec, Index rank) {
    const auto id_of = [&](const std::string& token) {
        if (const std::optional<TokenId> id = find(token)) {
            return *id;
        }
        throw spec.error(fmt::format("the merge needs the token '{}', which is not in the vocabulary", excerpt(token)));
    };
    const auto [left, right] = parts_of(spec);
    merges_[pair_key(id_of(left), id_of(right))] = {rank, id_of(left + right)};
}

std::optional<TokenId> Bpe::find(std::string_view token) const {
    const auto found = ids_.find(std::string(token));
    return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

const Bpe::Merge* Bpe::find_merge(TokenId left, TokenId right) const {
    const auto found = merges_.find(pair_key(left, right));
    return found == merges_.end() ? nullptr : &found->second;
}

std::vector<TokenId> Bpe::encode(std::string_view word) const {
    if (const std::optional<TokenId> whole = ignore_merges_ ? find(word) : std::nullopt) {
        return {*whole};
    }
    return merged(characters_of(word));
}

/// Spells a character as <0xNN> tokens, if the vocabulary has them all.
bool Bpe::append_bytes(std::string_view character, std::vector<TokenId>& symbols) const {
    std::vector<TokenId> bytes;
    for (const char byte : character) {
        const std::optional<TokenId> id = find(fmt::format("<0x{:02X}>", static_cast<unsigned char>(byte)));
        if (!id) {
            return false;
        }
        bytes.push_back(*id);
    }
    symbols.insert(symbols.end(), bytes.begin(), bytes.end());
    return true;
}

/// As in the tokenizers library, a character with no token of any kind vanishes.
std::vector<TokenId> Bpe::characters_of(std::string_view word) const {
    std::vector<TokenId> symbols;
    Index unknown_run = 0;
    const auto end_unknown_run = [&] {
        if (unknown_ && unknown_run > 0) {
            symbols.insert(symbols.end(), fuse_unknown_ ? 1 : unknown_run, *unknown_);
        }
        unknown_run = 0;
    };
    while (!word.empty()) {
        const std::string_view character = word.substr(0, utf8_length(word[0]));
        word.remove_prefix(character.size());
        if (const std::optional<TokenId> id = find(character)) {
            end_unknown_run();
            symbols.push_back(*id);
        } else if (!byte_fallback_ || !append_bytes(character, symbols)) {
            ++unknown_run;
        }
    }
    end_unknown_run();
    return symbols;
}

/// Lowest rank first, and leftmost on ties. A heap over a linked list keeps this n log n, which matters to the
/// tokenizers that treat a whole document as one word.
std::vector<TokenId> Bpe::merged(std::vector<TokenId> symbols) const {
    constexpr TokenId gone = -1;
    const Index count = std::ssize(symbols);
    std::vector<Index> next(count);
    std::vector<Index> previous(count);
    using Candidate = std::pair<Index, Index>; // rank, position
    std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> candidates;

    const auto merge_at = [&](Index i) {
        return i >= 0 && symbols[i] != gone && next[i] < count ? find_merge(symbols[i], symbols[next[i]]) : nullptr;
    };
    const auto consider = [&](Index i) {
        if (const Merge* merge = merge_at(i)) {
            candidates.emplace(merge->rank, i);
        }
    };
    for (Index i = 0; i < count; ++i) {
        previous[i] = i - 1;
        next[i] = i + 1;
        consider(i);
    }
    while (!candidates.empty()) {
        const auto [rank, i] = candidates.top();
        candidates.pop();
        const Merge* merge = merge_at(i);
        if (merge == nullptr || merge->rank != rank) {
            continue; // One of the pair has merged with another since.
        }
        symbols[i] = merge->result;
        symbols[next[i]] = gone;
        next[i] = next[next[i]];
        if (next[i] < count) {
            previous[next[i]] = i;
        }
        consider(previous[i]);
        consider(i);
    }
    std::erase(symbols, gone);
    return symbols;
}

} // namespace vernier
