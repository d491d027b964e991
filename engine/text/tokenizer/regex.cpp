#include "engine/text/tokenizer/regex.h"

#include "engine/formats/limits.h"
#include "engine/formats/text.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <cctype>

namespace vernier {
namespace {

std::string describe(int error) {
    if (error == PCRE2_ERROR_MATCHLIMIT) {
        return fmt::format("one match takes more than {} steps", format_count(limits::pattern_steps));
    }
    if (error == PCRE2_ERROR_HEAPLIMIT) {
        return fmt::format("one match takes more than {}", format_bytes(limits::pattern_memory));
    }
    if (error == PCRE2_ERROR_PARENTHESES_NEST_TOO_DEEP) {
        return fmt::format("it nests deeper than {} levels", limits::pattern_depth);
    }
    std::array<PCRE2_UCHAR, 256> message{};
    pcre2_get_error_message(error, message.data(), message.size());
    return reinterpret_cast<const char*>(message.data());
}

/// Tokenizers' patterns are written for Oniguruma, whose \s is Unicode's White_Space. PCRE2's also has U+180E.
std::string with_unicode_spaces(std::string_view pattern) {
    std::string result;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        const std::string_view unit = pattern.substr(i, pattern[i] == '\\' ? 2 : 1);
        i += unit.size() - 1;
        if (unit == "\\s") {
            result += "\\p{White_Space}";
        } else {
            result += unit == "\\S" ? "\\P{White_Space}" : unit;
        }
    }
    return result;
}

std::string escaped(std::string_view text) {
    std::string pattern;
    for (const char c : text) {
        if (std::ispunct(static_cast<unsigned char>(c)) != 0) {
            pattern += '\\';
        }
        pattern += c;
    }
    return pattern;
}

} // namespace

struct Regex::Code {
    std::string name;
    std::unique_ptr<pcre2_match_context, decltype(&pcre2_match_context_free)> bounds{
        pcre2_match_context_create(nullptr), pcre2_match_context_free};
    std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> compiled{nullptr, pcre2_code_free};

    /// Whether there is a match at or after `from`.
    bool find(std::string_view text, std::size_t from, pcre2_match_data* match) const {
        const auto search = [&](std::uint32_t flags) {
            return pcre2_match(compiled.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), from,
                               flags | PCRE2_NO_UTF_CHECK, match, bounds.get());
        };
        int result = search(0);
        if (result == PCRE2_ERROR_JIT_STACKLIMIT) {
            result = search(PCRE2_NO_JIT); // The interpreter backtracks on the heap.
        }
        if (result < PCRE2_ERROR_NOMATCH) {
            throw bad_input("{} fails on this text: {}", name, describe(result));
        }
        return result >= 0;
    }
};

Regex::Regex(std::string_view pattern, std::string name) {
    if (std::ssize(pattern) > limits::pattern) {
        throw bad_input("{} is longer than {} bytes", name, limits::pattern);
    }
    const std::unique_ptr<pcre2_compile_context, decltype(&pcre2_compile_context_free)> context(
        pcre2_compile_context_create(nullptr), pcre2_compile_context_free);
    auto code = std::make_shared<Code>();
    ensure(context && code->bounds, "PCRE2 starts");
    code->name = std::move(name);
    pcre2_set_parens_nest_limit(context.get(), limits::pattern_depth);
    pcre2_set_match_limit(code->bounds.get(), limits::pattern_steps);
    pcre2_set_heap_limit(code->bounds.get(), limits::pattern_memory / 1024);

    const std::string source = with_unicode_spaces(pattern);
    int error = 0;
    PCRE2_SIZE position = 0;
    // In Oniguruma, ^ and $ match at every line.
    code->compiled.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.data()), source.size(),
                                       PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C, &error,
                                       &position, context.get()));
    if (!code->compiled) {
        throw bad_input("{} is malformed: {}", code->name, describe(error));
    }
    pcre2_jit_compile(code->compiled.get(), PCRE2_JIT_COMPLETE); // Where this fails, the interpreter runs.
    code_ = std::move(code);
}

Regex Regex::literal(std::string_view text) {
    return Regex(escaped(text));
}

Regex Regex::from_json(const JsonView& pattern) {
    return Regex(pattern["String"] ? escaped(pattern["String"].text()) : pattern["Regex"].text(),
                 pattern.error("the pattern").what());
}

void Regex::for_each_segment(std::string_view text, const std::function<void(const Segment&)>& visit) const {
    const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> match(pcre2_match_data_create(1, nullptr),
                                                                                    pcre2_match_data_free);
    const PCRE2_SIZE* range = pcre2_get_ovector_pointer(match.get());

    std::size_t covered = 0;
    for (std::size_t from = 0; from < text.size() && code_->find(text, from, match.get());) {
        if (range[0] > covered) {
            visit({covered, range[0], false});
        }
        visit({range[0], range[1], true});
        covered = range[1];
        from = range[1] > from || covered == text.size() ? covered : covered + utf8_length(text[covered]);
    }
    if (covered < text.size()) {
        visit({covered, text.size(), false});
    }
}

bool Regex::matches_whole(std::string_view text) const {
    bool whole = false;
    for_each_segment(text, [&](const Segment& part) { whole = part.matched && part.end - part.begin == text.size(); });
    return whole;
}

std::string Regex::replace_all(std::string_view text, std::string_view replacement) const {
    const Index longest = limits::rewritten_text(std::ssize(text));
    std::string result;
    for_each_segment(text, [&](const Segment& part) {
        result += part.matched ? replacement : text.substr(part.begin, part.end - part.begin);
        if (std::ssize(result) > longest) {
            throw bad_input("{} makes a text of {} bytes longer than the limit of {}", code_->name, text.size(),
                            longest);
        }
    });
    return result;
}

} // namespace vernier
