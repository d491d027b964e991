#include "engine/text/tokenizer/bpe.h"

#include "engine/core/strings.h"
#include "engine/formats/text.h"
#include "engine/text/tokenizer/characters.h"

#include <queue>

#include <algorithm>
#include <array>

namespace vernier {
namespace {

constexpr std::size_t few_symbols = 32;
constexpr char32_t first_long_character = 0x800;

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
    for (char32_t code = 0; code < first_long_character; ++code) {
        std::string character;
        append_utf8(character, code);
        short_characters_.push_back(find(character));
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
    const std::optional<TokenId> last = find_character(last_character(left));
    const std::optional<TokenId> first = find_character(first_character(right));
    if (last && first) {
        joints_.insert(pair_key(*last, *first));
    }
}

std::optional<TokenId> Bpe::find(std::string_view token) const {
    const auto found = ids_.find(token);
    return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<TokenId> Bpe::find_character(std::string_view character) const {
    return character.size() == 1 || character.size() == 2 ? short_characters_[code_point(character)] : find(character);
}

const Bpe::Merge* Bpe::find_merge(TokenId left, TokenId right) const {
    const auto found = merges_.find(pair_key(left, right));
    return found == merges_.end() ? nullptr : &found->second;
}

void Bpe::encode(std::string_view word, std::vector<TokenId>& ids) const {
    if (const std::optional<TokenId> whole = ignore_merges_ ? find(word) : std::nullopt) {
        ids.push_back(*whole);
        return;
    }
    const std::size_t start = ids.size();
    append_characters(word, ids);
    const std::span symbols = std::span(ids).subspan(start);
    ids.resize(start + (symbols.size() <= few_symbols ? merge_few(symbols) : merge_many(symbols)));
}

void Bpe::for_each_part(std::string_view word, const std::function<void(std::string_view)>& visit) const {
    std::size_t begin = 0;
    std::optional<TokenId> left;
    // Under ignore_merges a part could be a token that the whole would never merge to.
    for (std::size_t at = 0; at < word.size() && !ignore_merges_; at += utf8_length(word[at])) {
        const std::optional<TokenId> right = find_character(first_character(word.substr(at)));
        if (left && right && !joints_.contains(pair_key(*left, *right))) {
            visit(word.substr(begin, at - begin));
            begin = at;
        }
        left = right;
    }
    visit(word.substr(begin));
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
void Bpe::append_characters(std::string_view word, std::vector<TokenId>& symbols) const {
    Index unknown_run = 0;
    const auto end_unknown_run = [&] {
        if (unknown_ && unknown_run > 0) {
            symbols.insert(symbols.end(), fuse_unknown_ ? 1 : unknown_run, *unknown_);
        }
        unknown_run = 0;
    };
    while (!word.empty()) {
        const std::string_view character = first_character(word);
        word.remove_prefix(character.size());
        if (const std::optional<TokenId> id = find_character(character)) {
            end_unknown_run();
            symbols.push_back(*id);
        } else if (!byte_fallback_ || !append_bytes(character, symbols)) {
            ++unknown_run;
        }
    }
    end_unknown_run();
}

/// Lowest rank first, and leftmost on ties.
std::size_t Bpe::merge_few(std::span<TokenId> symbols) const {
    static constexpr Merge none{std::numeric_limits<Index>::max(), 0};
    std::array<const Merge*, few_symbols> with_next{};
    std::size_t count = symbols.size();
    const auto look_up = [&](std::size_t i) {
        const Merge* merge = i + 1 < count ? find_merge(symbols[i], symbols[i + 1]) : nullptr;
        with_next[i] = merge == nullptr ? &none : merge;
    };
    for (std::size_t i = 0; i < count; ++i) {
        look_up(i);
    }
    while (count > 1) {
        const std::span pairs(with_next.data(), count);
        const std::size_t i = std::ranges::min_element(pairs, {}, &Merge::rank) - pairs.begin();
        if (with_next[i] == &none) {
            break;
        }
        symbols[i] = with_next[i]->result;
        --count;
        for (std::size_t j = i + 1; j < count; ++j) {
            symbols[j] = symbols[j + 1];
            with_next[j] = with_next[j + 1];
        }
        look_up(i);
        if (i > 0) {
            look_up(i - 1);
        }
    }
    return count;
}

/// The same order. A heap over a linked list keeps it n log n, however long a word is.
std::size_t Bpe::merge_many(std::span<TokenId> symbols) const {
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
    return symbols.size() - std::ranges::remove(symbols, gone).size();
}

} // namespace vernier
