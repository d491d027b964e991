#include "engine/io/tokenizer/tokenizer.h"

#include "engine/core/strings.h"
#include "engine/io/text.h"

#include <algorithm>

namespace vernier {
namespace {

/// Reports progress through a text, and lets the user stop. A byte-level word has one character for each byte of the
/// text, so for those tokenizers the count is exact. For others it runs a little low.
class WordCounter {
public:
    WordCounter(std::string_view text, Monitor& monitor) : monitor_(&monitor), total_(std::ssize(text)) {}

    void add(std::string_view word) {
        done_ += std::ssize(word) - std::ranges::count_if(word, continues_character);
        if (++words_ % 16384 == 0) {
            monitor_->throw_if_stopped();
            monitor_->progress(
                {"tokenize", Progress::Unit::Bytes, std::min(done_, total_), total_, stopwatch_.seconds()});
        }
    }

private:
    Monitor* monitor_;
    Index total_;
    Index done_ = 0;
    Index words_ = 0;
    Stopwatch stopwatch_;
};

} // namespace

Tokenizer::Tokenizer(const JsonView& spec, Monitor& monitor)
    : model_(spec["model"]),
      normalize_(read_normalizer(spec["normalizer"])),
      pre_tokenize_(read_pre_tokenizer(spec["pre_tokenizer"])) {
    for (const auto& [token, id] : model_.vocabulary()) {
        spellings_[id] = token;
    }
    if (spec["added_tokens"]) {
        for (const JsonView& token : spec["added_tokens"].items()) {
            read_added_token(token);
        }
    }
    read_post_processor(spec["post_processor"]);
    for (const char* key : {"truncation", "padding"}) {
        if (spec[key]) {
            monitor.warn(spec[key].error("not applied: rows are cut and padded to --seq instead").what());
        }
    }
}

Tokenizer Tokenizer::load(const fs::path& path, Monitor& monitor) {
    return {JsonDocument::load(path).root(), monitor};
}

void Tokenizer::read_added_token(const JsonView& spec) {
    AddedToken token{spec["content"].text(), read_token_id(spec["id"]), spec["single_word"].boolean_or(false),
                     spec["lstrip"].boolean_or(false), spec["rstrip"].boolean_or(false)};
    spellings_[token.id] = token.content;
    if (spec["normalized"].boolean_or(!spec["special"].boolean_or(false))) {
        token.content = normalize_(token.content);
        normalized_tokens_.add(std::move(token));
    } else {
        raw_tokens_.add(std::move(token));
    }
}

void Tokenizer::read_post_processor(const JsonView& spec) {
    if (!spec) {
        return;
    }
    const std::string& type = spec["type"].text();
    if (type == "Sequence") {
        for (const JsonView& step : spec["processors"].items()) {
            read_post_processor(step);
        }
    } else if (type == "TemplateProcessing") {
        read_template(spec);
    } else if (type != "ByteLevel") { // That one changes offsets, and no ids.
        throw spec["type"].unexpected("Sequence, TemplateProcessing or ByteLevel");
    }
}

void Tokenizer::read_template(const JsonView& spec) {
    std::vector<TokenId> before;
    Index texts = 0;
    for (const JsonView& part : spec["single"].items()) {
        if (part["Sequence"]) {
            ++texts;
            continue;
        }
        for (const JsonView& id : spec["special_tokens"][part["SpecialToken"]["id"].text()]["ids"].items()) {
            (texts == 0 ? before : suffix_).push_back(read_token_id(id));
        }
    }
    if (texts != 1) {
        throw spec["single"].unexpected("a template that holds the text once");
    }
    prefix_.insert(prefix_.begin(), before.begin(), before.end());
}

std::vector<TokenId> Tokenizer::encode(std::string_view text, Monitor& monitor) const {
    if (const std::optional<Index> offset = find_invalid_utf8(text)) {
        throw bad_input("the text is not UTF-8 at byte {}", *offset);
    }
    std::vector<TokenId> ids = prefix_;
    std::unordered_map<std::string, std::vector<TokenId>> known_words; // Most words recur.
    bool at_start = true;
    WordCounter counter(text, monitor);

    const PieceSink on_word = [&](std::string_view word, bool /*is_first*/) {
        counter.add(word);
        const auto [entry, is_new] = known_words.try_emplace(std::string(word));
        if (is_new) {
            entry->second = model_.encode(word);
        }
        ids.insert(ids.end(), entry->second.begin(), entry->second.end());
    };
    const auto on_token = [&](TokenId id) {
        ids.push_back(id);
        at_start = false;
    };
    const auto on_normalized = [&](std::string_view piece) { pre_tokenize_(piece, at_start, on_word); };
    const auto on_raw = [&](std::string_view piece) {
        normalized_tokens_.split(normalize_(std::string(piece)), on_normalized, on_token);
    };
    raw_tokens_.split(text, on_raw, on_token);

    ids.insert(ids.end(), suffix_.begin(), suffix_.end());
    return ids;
}

std::string_view Tokenizer::spelling(TokenId id) const {
    const auto found = spellings_.find(id);
    return found == spellings_.end() ? std::string_view{} : found->second;
}

} // namespace vernier
