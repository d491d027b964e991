#include "engine/io/tokenizer/regex.h"

#include "engine/io/text.h"
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <cctype>

namespace vernier {
namespace {

std::string describe(int error) {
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

} // namespace

struct Regex::Code {
    std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> compiled{nullptr, pcre2_code_free};

    /// Whether there is a match at or after `from`.
    bool find(std::string_view text, std::size_t from, pcre2_match_data* match) const {
        const auto search = [&](std::uint32_t flags) {
            return pcre2_match(compiled.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(), from,
                               flags | PCRE2_NO_UTF_CHECK, match, nullptr);
        };
        int result = search(0);
        if (result == PCRE2_ERROR_JIT_STACKLIMIT) {
            result = search(PCRE2_NO_JIT); // The interpreter backtracks on the heap.
        }
        if (result < PCRE2_ERROR_NOMATCH) {
            throw bad_input("the tokenizer's pattern fails on this text: {}", describe(result));
        }
        return result >= 0;
    }
};

Regex::Regex(std::string_view pattern) {
    const std::string source = with_unicode_spaces(pattern);
    int error = 0;
    PCRE2_SIZE position = 0;
    auto code = std::make_shared<Code>();
    // In Oniguruma, ^ and $ match at every line.
    code->compiled.reset(pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.data()), source.size(),
                                       PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C, &error,
                                       &position, nullptr));
    if (!code->compiled) {
        throw bad_input("the pattern is malformed: {}", describe(error));
    }
    pcre2_jit_compile(code->compiled.get(), PCRE2_JIT_COMPLETE); // Where this fails, the interpreter runs.
    code_ = std::move(code);
}

Regex Regex::literal(std::string_view text) {
    std::string pattern;
    for (const char c : text) {
        if (std::ispunct(static_cast<unsigned char>(c)) != 0) {
            pattern += '\\';
        }
        pattern += c;
    }
    return Regex(pattern);
}

Regex Regex::from_json(const JsonView& pattern) {
    if (pattern["String"]) {
        return literal(pattern["String"].text());
    }
    const std::string& source = pattern["Regex"].text();
    try {
        return Regex(source);
    } catch (const Error& error) {
        throw pattern.error(error.what());
    }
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
    std::string result;
    for_each_segment(text, [&](const Segment& part) {
        result += part.matched ? replacement : text.substr(part.begin, part.end - part.begin);
    });
    return result;
}

} // namespace vernier
