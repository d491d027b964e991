#include "engine/text/tokenizer/tokenizer.h"

#include "engine/core/strings.h"
#include "engine/formats/limits.h"
#include "engine/formats/text.h"
#include "engine/text/tokenizer/characters.h"
#include "engine/text/tokenizer/steps.h"

#include <algorithm>
#include <utility>
#include <variant>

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

void require_utf8(std::string_view text) {
    if (const std::optional<Index> offset = find_invalid_utf8(text)) {
        throw bad_input("the text is not UTF-8 at byte {}", *offset);
    }
}

/// The offsets of the last `count` places where one kind of character gives way to another, from the end backwards.
std::vector<std::size_t> last_changes_of_kind(std::string_view text, std::size_t count) {
    std::vector<std::size_t> changes;
    text.remove_suffix(last_character(text).size()); // It may be cut short.
    CharacterKind later = kind_of(last_character(text));
    while (!text.empty() && changes.size() < count) {
        const std::string_view character = last_character(text);
        if (const CharacterKind kind = kind_of(character); std::exchange(later, kind) != kind) {
            changes.push_back(text.size());
        }
        text.remove_suffix(character.size());
    }
    return changes;
}

} // namespace

/// A sink that appends ids.
class Tokenizer::IdWriter {
public:
    IdWriter(const Bpe& model, std::string_view text, std::vector<TokenId>& ids)
        : model_(&model), ids_(&ids), remembers_(text.size() >= long_text) {}

    [[nodiscard]] Sink sink() {
        return {[this](std::string_view word) { add_word(word); }, [this](TokenId id) { ids_->push_back(id); }};
    }

    void add_word(std::string_view word) {
        if (word.size() < long_word) {
            add_part(word);
        } else { // Some tokenizers take a whole text for one word.
            model_->for_each_part(word, [this](std::string_view part) { add_part(part); });
        }
    }

private:
    static constexpr std::size_t long_text = 16384; ///< From here on, most words recur.
    static constexpr std::size_t long_word = 64;

    void add_part(std::string_view part) {
        const std::size_t begin = ids_->size();
        if (!remembers_) {
            model_->encode(part, *ids_);
        } else if (const auto known = written_.find(part); known != written_.end()) {
            for (std::size_t i = known->second.first; i < known->second.second; ++i) {
                ids_->push_back((*ids_)[i]);
            }
        } else {
            model_->encode(part, *ids_);
            written_.emplace(part, std::pair(begin, ids_->size()));
        }
    }

    const Bpe* model_;
    std::vector<TokenId>* ids_;
    bool remembers_;
    TextMap<std::pair<std::size_t, std::size_t>> written_; ///< Where in the ids each part first was.
};

Tokenizer::Tokenizer(const JsonView& spec, Monitor& monitor)
    : model_(spec["model"]),
      normalize_(read_normalizer(spec["normalizer"])),
      pre_tokenize_(read_pre_tokenizer(spec["pre_tokenizer"])) {
    for (const auto& [token, id] : model_.vocabulary()) {
        spellings_[id] = token;
    }
    if (spec["added_tokens"]) {
        read_added_tokens(spec["added_tokens"].items(), static_cast<bool>(spec["normalizer"]));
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

void Tokenizer::read_added_tokens(const std::vector<JsonView>& specs, bool has_normalizer) {
    for (const JsonView& spec : specs) {
        AddedToken token{spec["content"].text(), read_token_id(spec["id"]), spec["single_word"].boolean_or(false),
                         spec["lstrip"].boolean_or(false), spec["rstrip"].boolean_or(false)};
        spellings_[token.id] = token.content;
        added_ids_[token.content] = token.id;
        if (spec["normalized"].boolean_or(!spec["special"].boolean_or(false))) {
            token.content = normalize_(token.content, false);
            normalized_tokens_.add(std::move(token));
        } else {
            raw_tokens_.add(std::move(token));
        }
    }
    if (!has_normalizer && raw_tokens_.longest() == 0) {
        std::swap(raw_tokens_, normalized_tokens_); // The ids are the same, and encode_marked() is quicker.
    }
}

void Tokenizer::read_post_processor(const JsonView& spec) {
    for (const JsonView& step : steps_of(spec, "processors")) {
        if (const std::string& type = step["type"].text(); type == "TemplateProcessing") {
            read_template(step);
        } else if (type != "ByteLevel") { // That one changes offsets, and no ids.
            throw step["type"].unexpected("Sequence, TemplateProcessing or ByteLevel");
        }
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
        if (std::ssize(before) + std::ssize(prefix_) + std::ssize(suffix_) > limits::tokens_around_text) {
            throw spec.error(fmt::format("it puts more than {} tokens around a text", limits::tokens_around_text));
        }
    }
    if (texts != 1) {
        throw spec["single"].unexpected("a template that holds the text once");
    }
    prefix_.insert(prefix_.begin(), before.begin(), before.end());
}

void Tokenizer::split(std::string_view text, Start start, const Sink& sink) const {
    raw_tokens_.split(
        text, [&](std::string_view piece) { split_piece(piece, start, sink); },
        [&](TokenId id, std::size_t /*end*/) {
            sink.on_token(id);
            start = Start::AfterToken;
        });
}

/// For a text that holds no raw token.
void Tokenizer::split_piece(std::string_view piece, Start start, const Sink& sink) const {
    const PieceSink on_word = [&](std::string_view word, bool /*is_first*/) { sink.on_word(word); };
    normalized_tokens_.split(
        normalize_(std::string(piece), start == Start::MidPiece),
        [&](std::string_view text) { pre_tokenize_(text, start == Start::First, on_word); },
        [&](TokenId id, std::size_t /*end*/) {
            sink.on_token(id);
            start = Start::AfterToken;
        });
}

std::vector<TokenId> Tokenizer::encode(std::string_view text, Monitor& monitor) const {
    require_utf8(text);
    std::vector<TokenId> ids = prefix_;
    IdWriter writer(model_, text, ids);
    WordCounter counter(text, monitor);
    Sink sink = writer.sink();
    sink.on_word = [&](std::string_view word) {
        counter.add(word);
        writer.add_word(word);
    };
    split(text, Start::First, sink);
    ids.insert(ids.end(), suffix_.begin(), suffix_.end());
    return ids;
}

void Tokenizer::encode_part(std::string_view text, bool is_first, std::vector<TokenId>& ids) const {
    require_utf8(text);
    split(text, is_first ? Start::First : Start::MidPiece, IdWriter(model_, text, ids).sink());
}

std::vector<TokenId> Tokenizer::encode_marked(std::string_view text, std::span<Index> marks) const {
    require_utf8(text);
    std::vector<TokenId> ids;
    IdWriter writer(model_, text, ids);
    Start start = Start::First;
    auto mark = marks.begin();
    const auto on_piece = [&](std::string_view piece) {
        const Index first_id = std::ssize(ids);
        const Index begin = piece.data() - text.data();
        split_piece(piece, start, writer.sink());
        for (; mark != marks.end() && *mark < begin + std::ssize(piece); ++mark) {
            const std::string_view head = piece.substr(0, std::max<Index>(*mark - begin, 0));
            std::vector<TokenId> head_ids;
            split_piece(head, start, IdWriter(model_, head, head_ids).sink());
            *mark =
                first_id + (std::ranges::mismatch(head_ids, std::span(ids).subspan(first_id)).in1 - head_ids.begin());
        }
    };
    raw_tokens_.split(text, on_piece, [&](TokenId id, std::size_t end) {
        for (; mark != marks.end() && std::cmp_less(*mark, end); ++mark) {
            *mark = std::ssize(ids);
        }
        ids.push_back(id);
        start = Start::AfterToken;
    });
    std::fill(mark, marks.end(), std::ssize(ids));
    return ids;
}

/// A cut is tried out on the text around it. That is counted in runs of like characters, and not in bytes, because a
/// pattern or an added token may swallow a run of any length.
std::optional<Index> Tokenizer::last_safe_cut(std::string_view text) const {
    constexpr std::size_t most_tries = 1000;
    const std::size_t reach = 8 + std::max(raw_tokens_.longest(), normalized_tokens_.longest());
    const std::vector<std::size_t> changes = last_changes_of_kind(text, 2 * reach + most_tries);
    for (std::size_t i = reach; i + reach < changes.size(); ++i) {
        const std::size_t begin = changes[i + reach];
        if (is_safe_cut(text.substr(begin, changes[i - reach] - begin), changes[i] - begin)) {
            return changes[i];
        }
    }
    return std::nullopt;
}

/// Equal ids would prove nothing, since a merge can depend on the far end of its word. So this compares what BPE is
/// given.
bool Tokenizer::is_safe_cut(std::string_view context, std::size_t cut) const {
    if (find_invalid_utf8(context)) {
        return false;
    }
    const auto units_of = [&](std::initializer_list<std::string_view> texts) {
        std::vector<std::variant<std::string, TokenId>> units;
        const auto add_part = [&](std::string_view part) { units.emplace_back(std::string(part)); };
        for (const std::string_view text : texts) {
            split(text, Start::MidPiece,
                  {[&](std::string_view word) { model_.for_each_part(word, add_part); },
                   [&](TokenId id) { units.emplace_back(id); }});
        }
        return units;
    };
    return units_of({context}) == units_of({context.substr(0, cut), context.substr(cut)});
}

std::optional<TokenId> Tokenizer::find(std::string_view token) const {
    const std::optional<TokenId> added = find_added(token);
    return added ? added : model_.find(token);
}

std::optional<TokenId> Tokenizer::find_added(std::string_view token) const {
    const auto found = added_ids_.find(token);
    return found == added_ids_.end() ? std::nullopt : std::optional(found->second);
}

std::string_view Tokenizer::spelling(TokenId id) const {
    const auto found = spellings_.find(id);
    return found == spellings_.end() ? std::string_view{} : found->second;
}

} // namespace vernier
