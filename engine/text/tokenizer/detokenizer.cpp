#include "engine/text/tokenizer/detokenizer.h"

#include "engine/formats/text.h"
#include "engine/text/tokenizer/characters.h"
#include "engine/text/tokenizer/regex.h"
#include "engine/text/tokenizer/steps.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

namespace vernier {
namespace {

using Pieces = std::vector<std::string>;

/// The length of what one U+FFFD replaces: the longest start of a character that `damaged` begins with, or one byte.
std::size_t broken_character(std::string_view damaged) {
    const auto whole = static_cast<std::size_t>(utf8_length(damaged[0]));
    for (std::size_t length = std::min(whole - 1, damaged.size()); length > 1; --length) {
        if (!find_invalid_utf8(std::string(damaged.substr(0, length)).append(whole - length, '\x80'))) {
            return length;
        }
    }
    return 1;
}

std::string repaired(std::string_view bytes) {
    std::string text;
    while (const std::optional<Index> fault = find_invalid_utf8(bytes)) {
        text.append(bytes.substr(0, *fault)).append(replacement_character);
        bytes.remove_prefix(*fault + broken_character(bytes.substr(*fault)));
    }
    return text.append(bytes);
}

/// A token with a character that spells no byte, as an added one may have, stands for itself.
std::string bytes_spelled_by(const std::string& token) {
    static const auto byte_of = [] {
        std::unordered_map<std::string_view, char> table;
        for (std::size_t byte = 0; byte < byte_spellings().size(); ++byte) {
            table[byte_spellings()[byte]] = static_cast<char>(byte);
        }
        return table;
    }();
    std::string bytes;
    for (std::string_view rest = token; !rest.empty();) {
        const auto found = byte_of.find(rest.substr(0, utf8_length(rest[0])));
        if (found == byte_of.end()) {
            return token;
        }
        bytes += found->second;
        rest.remove_prefix(found->first.size());
    }
    return bytes;
}

Pieces fuse(const Pieces& pieces) {
    return {fmt::to_string(fmt::join(pieces, ""))};
}

Pieces join_with_spaces(const Pieces& pieces) {
    return {fmt::to_string(fmt::join(pieces, " "))};
}

Pieces byte_level(Pieces tokens) {
    std::ranges::transform(tokens, tokens.begin(), bytes_spelled_by);
    return {repaired(fuse(tokens).front())};
}

/// A run of bytes is text only if all of it is.
Pieces byte_fallback(const Pieces& tokens) {
    Pieces pieces;
    std::string run;
    const auto end_run = [&] {
        if (find_invalid_utf8(run)) {
            pieces.insert(pieces.end(), run.size(), std::string(replacement_character));
        } else if (!run.empty()) {
            pieces.push_back(run);
        }
        run.clear();
    };
    for (const std::string& token : tokens) {
        if (const std::optional<char> byte = fallback_byte(token)) {
            run += *byte;
        } else {
            end_run();
            pieces.push_back(token);
        }
    }
    end_run();
    return pieces;
}

TokenDecoder on_each(const std::function<std::string(std::string_view)>& change) {
    return [change](Pieces pieces) {
        std::ranges::transform(pieces, pieces.begin(), change);
        return pieces;
    };
}

TokenDecoder strip(const JsonView& spec) {
    return on_each([content = spec["content"].text(), start = spec["start"].integer(),
                    stop = spec["stop"].integer()](std::string_view piece) {
        for (Index i = 0; i < start && !content.empty() && piece.starts_with(content); ++i) {
            piece.remove_prefix(content.size());
        }
        for (Index i = 0; i < stop && !content.empty() && piece.ends_with(content); ++i) {
            piece.remove_suffix(content.size());
        }
        return std::string(piece);
    });
}

/// Where the encoder puts a mark before the text, the first token loses its marks.
TokenDecoder undo_metaspace(const JsonView& spec) {
    const bool prepends =
        spec["prepend_scheme"] ? spec["prepend_scheme"].text() != "never" : spec["add_prefix_space"].boolean_or(true);
    return [prepends, mark = Regex::literal(metaspace_mark(spec))](Pieces pieces) {
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            pieces[i] = mark.replace_all(pieces[i], i == 0 && prepends ? "" : " ");
        }
        return pieces;
    };
}

std::size_t bytes_of(const Pieces& pieces) {
    std::size_t bytes = 0;
    for (const std::string& piece : pieces) {
        bytes += piece.size();
    }
    return bytes;
}

TokenDecoder read_decoder(const JsonView& spec) {
    const std::string& type = spec["type"].text();
    if (type == "ByteLevel") {
        return byte_level;
    }
    if (type == "Replace") {
        return on_each([pattern = Regex::from_json(spec["pattern"]), content = spec["content"].text()](
                           std::string_view piece) { return pattern.replace_all(piece, content); });
    }
    if (type == "ByteFallback") {
        return byte_fallback;
    }
    if (type == "Fuse") {
        return fuse;
    }
    if (type == "Strip") {
        return strip(spec);
    }
    if (type == "Metaspace") {
        return undo_metaspace(spec);
    }
    throw spec["type"].unexpected("Sequence, ByteLevel, Replace, ByteFallback, Fuse, Strip or Metaspace");
}

} // namespace

TokenDecoder read_token_decoder(const JsonView& spec) {
    if (!spec) {
        return join_with_spaces;
    }
    std::vector<TokenDecoder> steps;
    std::ranges::transform(steps_of(spec, "decoders"), std::back_inserter(steps), read_decoder);
    return [steps, growth = GrowthLimit(spec)](Pieces pieces) {
        const std::size_t given = bytes_of(pieces);
        for (const TokenDecoder& step : steps) {
            pieces = step(std::move(pieces));
            growth.check(given, bytes_of(pieces));
        }
        return pieces;
    };
}

std::optional<char> fallback_byte(std::string_view token) {
    unsigned char byte = 0;
    const bool is_byte = token.size() == 6 && token.starts_with("<0x") && token.ends_with('>') &&
                         std::from_chars(&token[3], &token[5], byte, 16).ptr == &token[5];
    return is_byte ? std::optional(static_cast<char>(byte)) : std::nullopt;
}

Detokenizer::Detokenizer(const JsonView& spec) : decode_(read_token_decoder(spec["decoder"])) {
    for (const auto& [token, id] : spec["model"]["vocab"].members()) {
        spellings_[read_token_id(id)] = token;
    }
    for (const JsonView& token : spec["added_tokens"] ? spec["added_tokens"].items() : std::vector<JsonView>{}) {
        spellings_[read_token_id(token["id"])] = token["special"].boolean_or(false) ? "" : token["content"].text();
    }
}

std::string Detokenizer::decode(std::span<const TokenId> ids) const {
    std::vector<std::string> tokens;
    for (const TokenId id : ids) {
        if (const std::string_view token = spelling(id); !token.empty()) {
            tokens.emplace_back(token);
        }
    }
    return fmt::to_string(fmt::join(decode_(std::move(tokens)), ""));
}

std::string_view Detokenizer::spelling(TokenId id) const {
    const auto found = spellings_.find(id);
    return found == spellings_.end() ? std::string_view{} : found->second;
}

TextStream::TextStream(const Detokenizer& detokenizer, std::span<const TokenId> prompt)
    : detokenizer_(&detokenizer), ids_(prompt.begin(), prompt.end()), given_(ids_.size()) {}

std::string TextStream::add(TokenId id) {
    const std::string_view token = detokenizer_->spelling(id);
    if (token.empty()) {
        return {};
    }
    ids_.push_back(id);
    return fallback_byte(token) || pending_text().ends_with(replacement_character) ? std::string() : flush();
}

std::string TextStream::flush() {
    std::string text = pending_text();
    if (!detokenizer_->decode(std::span(ids_).subspan(given_)).empty()) {
        ids_.erase(ids_.begin(), ids_.begin() + static_cast<std::ptrdiff_t>(given_));
    }
    given_ = ids_.size();
    return text;
}

std::string TextStream::pending_text() const {
    const std::string before = detokenizer_->decode(std::span(ids_).first(given_));
    const std::string text = detokenizer_->decode(ids_);
    // Only a prompt can end among bytes whose reading the next ones change.
    return text.starts_with(before) ? text.substr(before.size())
                                    : detokenizer_->decode(std::span(ids_).subspan(given_));
}

} // namespace vernier
