#include "engine/text/tokenizer/pre_tokenizer.h"

#include "engine/formats/limits.h"
#include "engine/formats/text.h"
#include "engine/text/tokenizer/characters.h"
#include "engine/text/tokenizer/regex.h"
#include "engine/text/tokenizer/steps.h"

#include <algorithm>
#include <array>

namespace vernier {
namespace {

/// What becomes of a delimiter.
enum class Behavior : std::uint8_t { Removed, Isolated, MergedWithPrevious, MergedWithNext, Contiguous };

Behavior read_behavior(const JsonView& spec) {
    constexpr std::array<std::string_view, 5> names{"Removed", "Isolated", "MergedWithPrevious", "MergedWithNext",
                                                    "Contiguous"};
    const auto* found = std::ranges::find(names, spec.text());
    if (found == names.end()) {
        throw spec.unexpected("a split behavior");
    }
    return static_cast<Behavior>(found - names.begin());
}

bool stay_together(Behavior behavior, bool first_is_delimiter, bool second_is_delimiter) {
    switch (behavior) {
    case Behavior::MergedWithPrevious:
        return !first_is_delimiter && second_is_delimiter;
    case Behavior::MergedWithNext:
        return first_is_delimiter && !second_is_delimiter;
    case Behavior::Contiguous:
        return first_is_delimiter == second_is_delimiter;
    default:
        return false;
    }
}

void pass_on(std::string_view piece, bool is_first, const PieceSink& next) {
    next(piece, is_first);
}

PreTokenizer split(const Regex& pattern, Behavior behavior, bool invert = false) {
    return [=](std::string_view piece, bool is_first, const PieceSink& next) {
        std::size_t begin = 0;
        bool after_delimiter = false;
        const auto end_word = [&](std::size_t end) {
            if (end > begin && !(behavior == Behavior::Removed && after_delimiter)) {
                next(piece.substr(begin, end - begin), is_first && begin == 0);
            }
            begin = end;
        };
        pattern.for_each_segment(piece, [&](const Segment& part) {
            const bool is_delimiter = part.matched != invert;
            if (!stay_together(behavior, after_delimiter, is_delimiter)) {
                end_word(part.begin);
            }
            after_delimiter = is_delimiter;
        });
        end_word(piece.size());
    };
}

PreTokenizer chain(const PreTokenizer& first, const PreTokenizer& second) {
    return [=](std::string_view piece, bool is_first, const PieceSink& next) {
        first(piece, is_first, [&](std::string_view part, bool part_is_first) { second(part, part_is_first, next); });
    };
}

PreTokenizer prepend(const std::string& prefix, bool first_piece_only) {
    return [=](std::string_view piece, bool is_first, const PieceSink& next) {
        if (piece.starts_with(prefix) || (first_piece_only && !is_first)) {
            next(piece, is_first);
        } else {
            next(prefix + std::string(piece), is_first);
        }
    };
}

void spell_bytes(std::string_view piece, bool is_first, const PieceSink& next) {
    const std::array<std::string, 256>& spellings = byte_spellings();
    std::string spelled;
    for (const char byte : piece) {
        for (const char part : spellings[static_cast<unsigned char>(byte)]) {
            spelled += part;
        }
    }
    next(spelled, is_first);
}

PreTokenizer byte_level(const JsonView& spec) {
    PreTokenizer steps = spell_bytes;
    if (spec["use_regex"].boolean_or(true)) {
        const Regex words(R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)");
        steps = chain(split(words, Behavior::Isolated), steps);
    }
    return spec["add_prefix_space"].boolean_or(true) ? chain(prepend(" ", false), steps) : steps;
}

PreTokenizer metaspace(const JsonView& spec) {
    const std::string mark = metaspace_mark(spec);
    const std::string scheme =
        spec["prepend_scheme"].text_or(spec["add_prefix_space"].boolean_or(true) ? "always" : "never");
    PreTokenizer steps = [mark, space = Regex(" ")](std::string_view piece, bool is_first, const PieceSink& next) {
        next(space.replace_all(piece, mark), is_first);
    };
    if (scheme == "always" || scheme == "first") {
        steps = chain(steps, prepend(mark, scheme == "first"));
    } else if (scheme != "never") {
        throw spec["prepend_scheme"].unexpected("always, first or never");
    }
    return spec["split"].boolean_or(true) ? chain(steps, split(Regex::literal(mark), Behavior::MergedWithNext)) : steps;
}

bool respells(const JsonView& step) {
    return step["type"].text() == "ByteLevel" || step["type"].text() == "Metaspace";
}

PreTokenizer read_pre_tokenizer_step(const JsonView& spec) {
    const std::string& type = spec["type"].text();
    if (type == "ByteLevel") {
        return byte_level(spec);
    }
    if (type == "Split") {
        return split(Regex::from_json(spec["pattern"]), read_behavior(spec["behavior"]),
                     spec["invert"].boolean_or(false));
    }
    if (type == "Digits") {
        return split(Regex(R"(\p{N})"),
                     spec["individual_digits"].boolean_or(false) ? Behavior::Isolated : Behavior::Contiguous);
    }
    if (type == "Metaspace") {
        return metaspace(spec);
    }
    throw spec["type"].unexpected("Sequence, ByteLevel, Split, Digits or Metaspace");
}

} // namespace

PreTokenizer read_pre_tokenizer(const JsonView& spec) {
    const std::vector<JsonView> steps = steps_of(spec, "pretokenizers");
    if (std::ranges::count_if(steps, respells) > limits::respelling_steps) {
        throw spec.error(fmt::format("more than {} steps are ByteLevel or Metaspace", limits::respelling_steps));
    }
    PreTokenizer all = steps.empty() ? pass_on : read_pre_tokenizer_step(steps.front());
    for (std::size_t i = 1; i < steps.size(); ++i) {
        all = chain(all, read_pre_tokenizer_step(steps[i]));
    }
    return all;
}

} // namespace vernier
